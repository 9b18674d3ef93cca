use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Invalid, Span};

/// The waits between a delivery's attempts, so n waits make n + 1 attempts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "Vec<Span>")]
#[schema(example = json!(["5s", "1m", "5m"]))]
pub struct RetrySchedule(Vec<Span>);

impl RetrySchedule {
    pub const MAX_WAITS: usize = 1000;
    pub const LONGEST_WAIT: Span = Span::days(30);

    pub fn wait_after(&self, retries_used: usize) -> Option<Span> {
        self.0.get(retries_used).copied()
    }
}

impl Default for RetrySchedule {
    fn default() -> Self {
        let first = [Span::seconds(5), Span::minutes(1), Span::minutes(5), Span::minutes(30)];
        Self(first.into_iter().chain([2, 5, 10, 14, 20, 24].map(Span::hours)).collect())
    }
}

impl TryFrom<Vec<Span>> for RetrySchedule {
    type Error = Invalid;

    fn try_from(waits: Vec<Span>) -> Result<Self, Invalid> {
        if waits.len() > Self::MAX_WAITS {
            return Err(Invalid(format!("must have at most {} waits", Self::MAX_WAITS)));
        }
        if waits.iter().any(|&wait| wait > Self::LONGEST_WAIT) {
            return Err(Invalid(format!("each wait must be at most {}", Self::LONGEST_WAIT)));
        }
        Ok(Self(waits))
    }
}
