//! Durations and times as people type them.

use chrono::{DateTime, Datelike};
use domain::{Moment, Span, Timestamp};

const UNITS: [(&str, u128); 7] = [
    ("ms", 1),
    ("s", 1000),
    ("m", 60_000),
    ("h", 3_600_000),
    ("d", 86_400_000),
    ("w", 604_800_000),
    ("y", 31_536_000_000),
];

pub(crate) fn check(input: &[u8]) {
    let Ok(typed) = str::from_utf8(input) else { return };
    let span = typed.parse::<Span>().ok();
    assert_eq!(format!(" {}\n", typed.to_ascii_uppercase()).parse().ok(), span, "case and spaces change nothing");
    if let Some(span) = span {
        assert!(span <= Span::MAX && typed.contains(|c: char| c.is_ascii_alphabetic()));
        assert_eq!(span.to_string().parse(), Ok(span));
        assert_eq!(Timestamp::UNIX_EPOCH + span - span, Timestamp::UNIX_EPOCH);
    }
    if let Some(count) = typed.parse::<u64>().ok().filter(|_| !typed.starts_with('+')) {
        for (unit, millis) in UNITS {
            let exact = i64::try_from(u128::from(count) * millis + 1).ok().filter(|&it| it <= Span::MAX.as_millis());
            assert_eq!(format!("{typed}{unit} 1ms").parse().ok().map(Span::as_millis), exact, "{typed}{unit}");
        }
    }

    let moment = typed.parse::<Moment>().ok();
    if let Some(moment) = moment {
        assert_eq!(moment.to_string().parse(), Ok(moment));
        assert!(moment.0 - Span::MAX < moment.0 + Span::MAX);
    }
    if let Ok(time) = DateTime::parse_from_rfc3339(typed).map(|time| time.to_utc()) {
        assert_eq!(moment, (1000..=9999).contains(&time.year()).then_some(Moment(time)), "{typed}");
    }
}
