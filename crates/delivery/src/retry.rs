use std::time::{Duration, SystemTime};

use domain::{RetrySchedule, Span, Timestamp};
use store::{deliveries::Reason, outcomes::Next};

const MOST_JITTER: f64 = 0.2;
const LONGEST_ASKED_WAIT: Span = Span::hours(24);

/// `chance` is from 0 to 1. Jitter and `Retry-After` only ever lengthen a wait.
pub(crate) fn after_failure(
    schedule: &RetrySchedule,
    retries_used: i32,
    asked_wait: Option<Span>,
    chance: f64,
    now: Timestamp,
) -> Next {
    let Some(wait) = schedule.wait_after(retries_used as usize) else { return Next::Ended(Reason::RetriesExhausted) };
    let wait = Span::from(wait.as_duration().mul_f64(1.0 + MOST_JITTER * chance));
    Next::TryAgain { at: now + wait.max(asked_wait.unwrap_or(Span::ZERO)), retries_used: retries_used + 1 }
}

/// Reads `Retry-After`: a number of seconds, or a date.
pub(crate) fn asked_wait(header: &[u8], now: Timestamp) -> Option<Span> {
    let text = str::from_utf8(header).ok()?.trim();
    let wait = if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) {
        Duration::from_secs(text.parse().unwrap_or(u64::MAX))
    } else {
        httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::from(now)).ok()?
    };
    Some(Span::from(wait).min(LONGEST_ASKED_WAIT))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noon() -> Timestamp {
        "2026-12-01T12:00:00Z".parse().unwrap()
    }

    #[test]
    fn n_waits_make_n_plus_one_attempts() {
        let schedule = RetrySchedule::try_from(vec![Span::seconds(10), Span::minutes(1)]).unwrap();
        let again = |seconds, retries_used| Next::TryAgain { at: noon() + Span::seconds(seconds), retries_used };
        for (retries_used, asked, chance, expected) in [
            (0, None, 0.0, again(10, 1)),
            (0, None, 1.0, again(12, 1)),
            (0, Some(Span::seconds(3)), 0.0, again(10, 1)),
            (0, Some(Span::seconds(30)), 1.0, again(30, 1)),
            (1, None, 0.0, again(60, 2)),
            (2, Some(Span::seconds(30)), 0.0, Next::Ended(Reason::RetriesExhausted)),
        ] {
            assert_eq!(after_failure(&schedule, retries_used, asked, chance, noon()), expected);
        }
    }

    #[test]
    fn retry_after_is_honoured_up_to_a_day_or_ignored() {
        for (header, expected) in [
            ("3", Some(Span::seconds(3))),
            ("Tue, 01 Dec 2026 12:05:00 GMT", Some(Span::minutes(5))),
            ("Tue, 01 Dec 2026 11:00:00 GMT", None),
            ("Fri, 31 Dec 9999 23:59:59 GMT", Some(Span::hours(24))),
            ("999999999999999999999999999999", Some(Span::hours(24))),
            ("-1", None),
            ("NaN", None),
            ("1e9", None),
            ("", None),
        ] {
            assert_eq!(asked_wait(header.as_bytes(), noon()), expected, "{header}");
        }
    }
}
