use std::str::FromStr;

use chrono::{Months, NaiveDate, NaiveTime};

use crate::{Invalid, Moment, Timestamp, as_text, text};

/// A calendar month in UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, derive_more::Display)]
#[display("{}", _0.format("%Y-%m"))]
pub struct Month(NaiveDate);

impl Month {
    pub fn start(self) -> Timestamp {
        self.0.and_time(NaiveTime::MIN).and_utc()
    }

    /// The start of the next month.
    pub fn end(self) -> Timestamp {
        self.start() + Months::new(1)
    }
}

impl FromStr for Month {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let first_day = format!("{}-01", text::trim(typed));
        let start = first_day.parse().ok().filter(|_| first_day.len() <= "2026-12-01".len());
        start
            .map(|Moment(start)| Self(start.date_naive()))
            .ok_or_else(|| Invalid::new("must be a month such as 2026-12"))
    }
}

as_text!(Month, "A calendar month in UTC.", "2026-12");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_month_ends_where_the_next_begins() {
        let (december, january) = (" 2026-12".parse::<Month>().unwrap(), "2027-1".parse::<Month>().unwrap());
        assert_eq!((december.end(), january.to_string().as_str()), (january.start(), "2027-01"));
        for typed in ["", "2026", "2026-13", "26-12", "2026-12-01", "12/2026", "2026-12-01T00:00"] {
            assert!(typed.parse::<Month>().is_err(), "{typed:?}");
        }
    }
}
