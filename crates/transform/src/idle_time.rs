//! Runs heavy scripts in the time that the machine has left over.
//!
//! However nice a process is, the kernel lets it finish its slice of some milliseconds before another that has woken. An
//! event wakes a dozen threads on its way, so a few endless loops would double everyone's delay. A process under the idle
//! policy gives way at once, but on a busy machine it would never finish, and it cannot leave that policy.
//! Such a process also keeps to a [spare processor](crate::spare_processor).

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, timeout};

use crate::limits::Limits;

/// A run is starved if it takes this much longer than three times its processor time. Two runs may share a processor.
const PATIENCE: Duration = Duration::from_secs(1);
/// After a run has starved, the machine counts as busy for this long, so that few runs are wasted.
const BUSY_FOR: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(crate) struct IdleTime {
    busy_until: Mutex<Option<Instant>>,
}

impl IdleTime {
    /// Runs in idle time if there is enough, and otherwise at the limits' own niceness. A script has no effects, so a run
    /// that starves can be ended and repeated.
    pub(crate) async fn prefer<F: Future>(&self, limits: Limits, run: impl Fn(Limits) -> F) -> F::Output {
        if *self.busy_until.lock() <= Some(Instant::now()) {
            match timeout(PATIENCE + 3 * limits.time, run(Limits { only_when_idle: true, ..limits })).await {
                Ok(output) => return output,
                Err(_) => *self.busy_until.lock() = Some(Instant::now() + BUSY_FOR),
            }
        }
        run(limits).await
    }
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_starved_run_is_repeated_and_the_next_ones_do_not_wait_for_idle_time() {
        let (idle_time, started) = (IdleTime::default(), Instant::now());
        let on_a_quiet_machine = async |limits: Limits| limits.only_when_idle;
        let on_a_busy_machine = async |limits: Limits| if limits.only_when_idle { pending().await } else { limits };
        assert!(idle_time.prefer(Limits::FULL, on_a_quiet_machine).await);
        for _ in 0..2 {
            assert_eq!(idle_time.prefer(Limits::FULL, on_a_busy_machine).await, Limits::FULL);
            assert_eq!(started.elapsed(), Duration::from_secs(4));
        }
        tokio::time::advance(BUSY_FOR).await;
        assert!(idle_time.prefer(Limits::FULL, on_a_quiet_machine).await);
    }
}
