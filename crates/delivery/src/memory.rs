//! What a lane has learnt about its receiver, which one holder leaves to the next.

use domain::{Span, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use store::{deliveries::Reason, outcomes::Next};
use tenant_config::destinations::Settings;

use crate::{
    attempt::{Report, Verdict},
    breaker::Breaker,
    pace::Pace,
    retry,
};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    revision: i64,
    pub(crate) breaker: Breaker,
    pub(crate) pace: Pace,
    /// Whether the alert that says so is open. It trails the breaker until the backlog has been made due.
    pub(crate) is_reported_down: bool,
}

impl Memory {
    /// What cannot be read is forgotten: the lane learns it again.
    pub fn from_column(stored: Option<Value>) -> Self {
        stored.and_then(|stored| serde_json::from_value(stored).ok()).unwrap_or_default()
    }

    pub(crate) fn to_column(&self) -> Value {
        serde_json::to_value(self).expect("it is plain data")
    }

    pub fn failing_since(&self) -> Option<Timestamp> {
        self.breaker.failing_since
    }

    /// `Some` while the breaker is open.
    pub fn next_probe_at(&self) -> Option<Timestamp> {
        self.breaker.open.as_ref().map(|open| open.next_probe_at)
    }

    pub(crate) fn is_down(&self) -> bool {
        self.breaker.open.is_some()
    }

    /// An owner who has changed the destination, or asked for a retry, should not have to wait out a probe or a hold.
    pub(crate) fn catch_up(&mut self, revision: i64, has_breaker: bool, now: Timestamp) {
        if std::mem::replace(&mut self.revision, revision) != revision {
            self.breaker.probe_now(now);
            self.pace.lift_hold(now);
        }
        if !has_breaker {
            self.breaker.reset();
        }
    }

    /// Learns from an attempt, and decides what becomes of its delivery. `chance` is from 0 to 1.
    pub(crate) fn conclude(&mut self, report: &Report, settings: &Settings, chance: f64, now: Timestamp) -> Next {
        let wait_unspent = Next::TryAgain { at: now, retries_used: report.delivery.retries_used };
        match report.verdict {
            Verdict::Superseded => Next::Ended(Reason::Superseded),
            Verdict::Unreadable => Next::Ended(Reason::EventUnreadable),
            Verdict::Paused => wait_unspent,
            Verdict::Delivered => {
                if self.breaker.reset() {
                    self.pace.ease_in_after(Span::ZERO, now);
                }
                Next::Delivered
            }
            Verdict::Failed { asked_wait, is_overloaded } => {
                if let Some(pause) = asked_wait.filter(|_| is_overloaded) {
                    self.pace.ease_in_after(pause, now);
                }
                if let Some(breaker) = settings.breaker {
                    self.breaker.failed(report.delivery.event_id, breaker, now);
                }
                if self.is_down() {
                    return wait_unspent;
                }
                retry::after_failure(&settings.retry_schedule, report.delivery.retries_used, asked_wait, chance, now)
            }
        }
    }
}
