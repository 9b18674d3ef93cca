use std::time::Duration;

use tokio::time::{Instant, timeout};

use crate::reply::Denial;

/// A sender is promised an answer within 3 s. Until then a request waits out a database that is away, since some
/// providers never send it again.
pub(crate) const PATIENCE: Duration = Duration::from_millis(2500);

/// How much longer one request may wait on this node. The time that its sender takes to upload does not count.
pub(crate) struct Patience(Duration);

impl Patience {
    pub(crate) fn new() -> Self {
        Self(PATIENCE)
    }

    pub(crate) fn extend(&mut self, more: Duration) {
        self.0 += more;
    }

    pub(crate) async fn wait<T>(&mut self, work: impl Future<Output = T>) -> Result<T, Denial> {
        let started = Instant::now();
        let result = timeout(self.0, work).await;
        self.0 = self.0.saturating_sub(started.elapsed());
        result.map_err(|_| Denial::Unavailable)
    }
}
