//! Leaves the process nothing that a script could use, even if it broke out of the engine.

use std::{env::consts::ARCH, fs, io, os::fd::RawFd, time::Duration};

use nix::{
    libc,
    sys::{
        resource::{Resource, getrlimit, setrlimit},
        signal::{SigEvent, SigSet, SigevNotify},
        timer::{Expiration, Timer, TimerSetTimeFlags},
    },
    time::ClockId,
    unistd::close,
};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};
use thread_priority::{
    NormalThreadSchedulePolicy, ThreadPriority, ThreadSchedulePolicy, set_thread_priority_and_policy, thread_native_id,
};

use super::TIME_IS_UP;

/// The engine enforces the memory limit, and this stands behind it. The allocator reserves a gigabyte that it never uses.
const MOST_ADDRESS_SPACE: u64 = 2 << 30;

const ALLOWED_CALLS: [libc::c_long; 17] = [
    libc::SYS_read,
    libc::SYS_write,
    libc::SYS_brk,
    libc::SYS_munmap,
    libc::SYS_mremap,
    libc::SYS_madvise,
    libc::SYS_futex,
    libc::SYS_sched_yield,
    libc::SYS_getrandom,
    libc::SYS_clock_gettime,
    libc::SYS_gettimeofday,
    libc::SYS_timer_settime,
    libc::SYS_timer_delete,
    libc::SYS_restart_syscall,
    libc::SYS_rt_sigreturn,
    libc::SYS_exit,
    libc::SYS_exit_group,
];

/// Counts the processor time that the process uses, and ends it when that runs out.
pub(super) struct CpuTimer(Timer);

impl CpuTimer {
    pub(super) fn start(&mut self, limit: Duration) -> io::Result<()> {
        Ok(self.0.set(Expiration::OneShot(limit.into()), TimerSetTimeFlags::empty())?)
    }

    pub(super) fn stop(&mut self) -> io::Result<()> {
        self.start(Duration::ZERO)
    }
}

pub(super) fn enter() -> io::Result<CpuTimer> {
    // If the machine runs out of memory, the kernel should end this process and not the node or the database.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
    close_inherited_files()?;
    for (resource, limit) in [
        (Resource::RLIMIT_CORE, 0),
        (Resource::RLIMIT_FSIZE, 0),
        (Resource::RLIMIT_NOFILE, 0),
        (Resource::RLIMIT_AS, MOST_ADDRESS_SPACE),
    ] {
        let limit = limit.min(getrlimit(resource)?.1);
        setrlimit(resource, limit, limit)?;
    }
    SigSet::from(TIME_IS_UP).thread_unblock()?;
    let event = SigEvent::new(SigevNotify::SigevSignal { signal: TIME_IS_UP, si_value: 0 });
    let timer = Timer::new(ClockId::CLOCK_PROCESS_CPUTIME_ID, event)?;
    seccompiler::apply_filter(&filter().map_err(io::Error::other)?).map_err(io::Error::other)?;
    Ok(CpuTimer(timer))
}

/// If the system refuses, the process still has its niceness.
pub(super) fn run_only_when_idle() {
    let policy = ThreadSchedulePolicy::Normal(NormalThreadSchedulePolicy::Idle);
    let _ = set_thread_priority_and_policy(thread_native_id(), ThreadPriority::Min, policy);
}

/// The node's own files close by themselves, but not those that it inherited from whatever started it.
fn close_inherited_files() -> io::Result<()> {
    let open = fs::read_dir("/proc/self/fd")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    for descriptor in open.filter(|&it: &RawFd| it > libc::STDERR_FILENO).collect::<Vec<_>>() {
        // One of them was the listing's own, which is closed by now.
        let _ = close(descriptor);
    }
    Ok(())
}

/// Any other call fails. It does not end the process, because the C library looks for a time zone file, and takes UTC
/// when it can open none.
fn filter() -> Result<BpfProgram, seccompiler::BackendError> {
    let protection = SeccompCmpOp::MaskedEq(libc::PROT_EXEC as u64);
    let not_executable = SeccompRule::new(vec![SeccompCondition::new(2, SeccompCmpArgLen::Dword, protection, 0)?])?;
    let mapping = [libc::SYS_mmap, libc::SYS_mprotect].map(|call| (call, vec![not_executable.clone()]));
    let rules = ALLOWED_CALLS.map(|call| (call, Vec::new())).into_iter().chain(mapping).collect();
    SeccompFilter::new(rules, SeccompAction::Errno(libc::EPERM as u32), SeccompAction::Allow, ARCH.try_into()?)?
        .try_into()
}
