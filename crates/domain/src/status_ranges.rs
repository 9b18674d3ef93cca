use std::{fmt, ops::RangeInclusive, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, RefOr, Schema, Type, schema::SchemaType},
};

use crate::{Invalid, as_text, text};

const FAILURES: RangeInclusive<u16> = 300..=599;
const MOST_RANGES: usize = 100;

/// A set of HTTP statuses that are not successes, as people write it: `[400, "420-428", "5xx"]`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<StatusRange>")]
pub struct StatusRanges(Vec<StatusRange>);

impl StatusRanges {
    pub fn contains(&self, status: u16) -> bool {
        self.0.iter().any(|range| range.0.contains(&status))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl TryFrom<Vec<StatusRange>> for StatusRanges {
    type Error = Invalid;

    fn try_from(ranges: Vec<StatusRange>) -> Result<Self, Invalid> {
        let too_many = || Invalid(format!("must have at most {MOST_RANGES} entries"));
        (ranges.len() <= MOST_RANGES).then_some(Self(ranges)).ok_or_else(too_many)
    }
}

impl PartialSchema for StatusRanges {
    fn schema() -> RefOr<Schema> {
        let range = ObjectBuilder::new().schema_type(SchemaType::from_iter([Type::Integer, Type::String]));
        let range = range.description(Some("A status from 300 to 599, or a range such as `420-428` or `4xx`."));
        range.to_array_builder().max_items(Some(MOST_RANGES)).into()
    }
}

impl ToSchema for StatusRanges {}

#[derive(Debug, Clone)]
struct StatusRange(RangeInclusive<u16>);

impl FromStr for StatusRange {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        parse_range(typed, FAILURES).map(Self)
    }
}

fn parse_range(typed: &str, allowed: RangeInclusive<u16>) -> Result<RangeInclusive<u16>, Invalid> {
    let typed = typed.to_ascii_lowercase();
    let (first, last) = typed.split_once(['-', '–']).unwrap_or((&typed, &typed));
    let bound = |bound, digit| text::trim(bound).replace('x', digit).parse().ok().filter(|it| allowed.contains(it));
    match (bound(first, "0"), bound(last, "9")) {
        (Some(first), Some(last)) if first <= last => Ok(first..=last),
        _ => Err(Invalid(format!(
            "must be a status from {} to {}, or a range such as \"420-428\" or \"4xx\"",
            allowed.start(),
            allowed.end()
        ))),
    }
}

/// One HTTP status, or a range of them, to look for among receivers' answers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ResponseStatus {
    pub first: u16,
    pub last: u16,
}

impl FromStr for ResponseStatus {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        parse_range(typed, 100..=599).map(|range| Self { first: *range.start(), last: *range.end() })
    }
}

impl fmt::Display for ResponseStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { first, last } if first == last => write!(f, "{first}"),
            Self { first, last } if first % 100 == 0 && last == first + 99 => write!(f, "{}xx", first / 100),
            Self { first, last } => write!(f, "{first}-{last}"),
        }
    }
}

as_text!(ResponseStatus, "An HTTP status such as `500`, or a range such as `5xx` or `420-428`.", "5xx");

impl fmt::Display for StatusRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.0.start(), self.0.end())
    }
}

impl Serialize for StatusRange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.len() == 1 { serializer.serialize_u16(*self.0.start()) } else { serializer.collect_str(self) }
    }
}

impl<'de> Deserialize<'de> for StatusRange {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        text::scalar(deserializer)?.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_read_as_people_write_it_and_holds_no_success() {
        for (typed, range) in
            [("400", 400..=400), (" 420 - 428", 420..=428), ("420–428", 420..=428), ("4XX", 400..=499)]
        {
            assert_eq!(typed.parse::<StatusRange>().unwrap().0, range);
        }
        for typed in ["", "200", "2xx", "299-400", "428-420", "600", "400,401", "400-"] {
            assert!(typed.parse::<StatusRange>().is_err(), "{typed:?}");
        }
    }
}
