use std::time::Duration;

use serde::{Deserialize, Serialize};

/// What one process may use for one request.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Limits {
    /// Processor time, so that a busy machine does not fail a script.
    pub(crate) time: Duration,
    pub(crate) memory: usize,
    /// How much larger than its event a result may be.
    pub(crate) growth: usize,
    /// Scripts give way to requests and deliveries, and still get a share of a machine that is busy.
    pub(crate) niceness: i32,
    /// Whether it runs only while a processor has nothing else to do. Only Linux can arrange that.
    pub(crate) only_when_idle: bool,
}

impl Limits {
    /// For a batch of events. An event that does not stay within these is run again, by itself, under [`Self::FULL`].
    pub(crate) const QUICK: Self = Self {
        time: Duration::from_millis(50),
        memory: 16 << 20,
        growth: 32 << 10,
        niceness: 5,
        only_when_idle: false,
    };
    pub(crate) const PROBATION: Self = Self { niceness: 12, ..Self::QUICK };
    /// The limits that the manual states.
    pub(crate) const FULL: Self =
        Self { time: Duration::from_secs(1), memory: 64 << 20, growth: 4 << 20, ..Self::QUICK };
}

/// The most that an answer holds besides the body: its headers, its path and query, its error and its logs.
pub(crate) const MOST_OTHER_BYTES: usize = 512 << 10;
