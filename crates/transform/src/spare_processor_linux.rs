//! Keeps a heavy script on one processor, where it gives way to other work within half a millisecond.
//!
//! The idle policy makes it give way at once, but only to its own scheduling group, and Linux may put each of PostgreSQL's
//! processes in a group of its own. Those would wait for the kernel's next tick, which can be 4 ms off. The kernel also
//! chooses anew whenever a thread wakes, so one that does nothing else wakes often on the same processor.

use std::{
    sync::{
        Arc, LazyLock,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use nix::{
    sched::{CpuSet, sched_getaffinity, sched_setaffinity},
    unistd::Pid,
};

const BETWEEN_WAKES: Duration = Duration::from_micros(400);
const LOWEST_NICENESS: i32 = 19;

/// The upper half of the node's processors. Each one's count of references says how many scripts are on it.
static PROCESSORS: LazyLock<Vec<Arc<CpuSet>>> = LazyLock::new(|| {
    let node = sched_getaffinity(Pid::this()).unwrap_or_default();
    let allowed: Vec<_> = (0..CpuSet::count()).filter(|&index| node.is_set(index) == Ok(true)).collect();
    let only = |&index| {
        let mut processor = CpuSet::new();
        processor.set(index).ok().map(|()| Arc::new(processor))
    };
    allowed[allowed.len() / 2..].iter().filter_map(only).collect()
});

/// The waking thread ends when this is dropped.
pub(crate) struct SpareProcessor {
    _stop: mpsc::Sender<()>,
}

impl SpareProcessor {
    /// Moves the process to the processor with the fewest scripts. Where the system refuses, the script runs all the same.
    pub(crate) fn give_to(process: u32) -> Option<Self> {
        let processor = PROCESSORS.iter().min_by_key(|processor| Arc::strong_count(processor))?.clone();
        // A new process takes milliseconds to load the program, before it can take the idle policy.
        let _ = rustix::process::setpriority_process(rustix::process::Pid::from_raw(process as i32), LOWEST_NICENESS);
        sched_setaffinity(Pid::from_raw(process as i32), &processor).ok()?;
        let (_stop, stopped) = mpsc::channel();
        let wake_often = move || {
            let is_there = sched_setaffinity(Pid::from_raw(0), &processor).is_ok();
            while is_there && stopped.recv_timeout(BETWEEN_WAKES) == Err(RecvTimeoutError::Timeout) {}
        };
        thread::Builder::new().name("preempt-script".into()).spawn(wake_often).ok().map(|_| Self { _stop })
    }
}
