//! Ids are UUIDv7, so they sort by age. Each is shown as a prefix and 32 hex digits.

use std::str::FromStr;

use derive_more::{Debug, Display, From};
use uuid::{Builder, Uuid};

use crate::{Invalid, Timestamp, as_text, text};

/// An id of the given moment. The microseconds go in too, so that lists keep the order of arrival.
pub fn uuid_at(now: Timestamp) -> Uuid {
    uuid_from(now, Uuid::new_v4().as_u64_pair().1)
}

/// When an id was made.
pub fn time_of(id: Uuid) -> Timestamp {
    let (millis, fraction) = (id.as_u64_pair().0 >> 16, id.as_u64_pair().0 & 0xfff);
    Timestamp::from_timestamp_micros((millis * 1000 + fraction / 4).cast_signed()).unwrap_or_default()
}

fn uuid_from(time: Timestamp, random: u64) -> Uuid {
    let micros = time.timestamp_micros().max(0).unsigned_abs();
    let fraction_of_millisecond = (micros % 1000 * 4) as u16;
    let mut rest = [0; 10];
    rest[..2].copy_from_slice(&fraction_of_millisecond.to_be_bytes());
    rest[2..].copy_from_slice(&random.to_be_bytes());
    Builder::from_unix_timestamp_millis(micros / 1000, &rest).into_uuid()
}

macro_rules! id {
    ($type:ident, $prefix:literal, $description:literal) => {
        #[doc = $description]
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Display, From)]
        #[display("{}{}", $prefix, _0.simple())]
        #[debug("{self}")]
        pub struct $type(Uuid);

        impl $type {
            pub fn at(now: Timestamp) -> Self {
                Self(uuid_at(now))
            }

            /// An id that sorts after every id from before `time`, and before all others. It turns a range of times
            /// into a range of an index.
            pub fn first_at(time: Timestamp) -> Self {
                Self(uuid_from(time, 0))
            }

            pub const fn uuid(self) -> Uuid {
                self.0
            }
        }

        impl FromStr for $type {
            type Err = Invalid;

            fn from_str(typed: &str) -> Result<Self, Invalid> {
                parse(typed, $prefix).map(Self)
            }
        }

        as_text!($type, $description, concat!($prefix, "019b5481c2e07a3c8d41f06b92c7e5a1"));
    };
}

impl AccountId {
    /// Holds the operators' own alert channels. It is nobody's account, so no list shows it and no request enters it.
    pub const OPERATORS: Self = Self(Uuid::nil());
}

impl EndpointId {
    /// Stands where an event came by no endpoint, as one that was published does.
    pub const NONE: Self = Self(Uuid::nil());
}

impl EventId {
    /// An id of the same moment as this one, which takes its random part from `number`.
    pub fn sibling(self, number: u64) -> Self {
        Self(uuid_from(time_of(self.0), number))
    }
}

fn parse(typed: &str, prefix: &str) -> Result<Uuid, Invalid> {
    text::trim(typed)
        .split_at_checked(prefix.len())
        .filter(|(head, digits)| head.eq_ignore_ascii_case(prefix) && digits.len() == 32)
        .and_then(|(_, digits)| Uuid::try_parse(digits).ok())
        .ok_or_else(|| Invalid::new(format!("must be an id: {prefix} and 32 hex digits")))
}

id!(AccountId, "acct_", "The id of an account.");
id!(ApiKeyId, "key_", "The id of an API key.");
id!(EndpointId, "ep_", "The id of an endpoint.");
id!(DestinationId, "dst_", "The id of a destination.");
id!(EventId, "msg_", "The id of an event. Receivers get it as `webhook-id`.");
id!(UserId, "usr_", "The id of a user.");
id!(SessionId, "ses_", "The id of a sign-in.");
id!(InvitationId, "inv_", "The id of an invitation.");
id!(AuditId, "aud_", "The id of an entry in the audit log.");
id!(RejectionId, "rej_", "The id of a rejection.");
id!(DuplicateId, "dup_", "The id of a repeat of an event.");
id!(AlertId, "alr_", "The id of an alert.");
id!(ChannelId, "chn_", "The id of an alert channel.");
id!(JobId, "job_", "The id of a job.");
id!(JobGroupId, "grp_", "The id of the jobs that an operator has started together, one in each account.");
id!(DeliveryId, "dlv_", "The id of a delivery.");

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::*;

    fn noon() -> Timestamp {
        "2026-12-01T12:00:00Z".parse().unwrap()
    }

    #[test]
    fn an_id_survives_being_shown_and_pasted() {
        let id = EventId::at(noon());
        assert_eq!(format!(" {id}\n").parse(), Ok(id));
        assert_eq!(id.to_string().to_uppercase().parse(), Ok(id));
        assert_eq!(id.uuid().get_version_num(), 7);
    }

    #[test]
    fn an_id_of_another_kind_is_refused() {
        assert!(DeliveryId::at(noon()).to_string().parse::<EventId>().is_err());
        for text in ["", "msg_", "msg_zz", "msgé", "msg_019b5481-c2e0-7a3c-8d41-f06b92c7e5a1"] {
            assert!(text.parse::<EventId>().is_err(), "{text:?}");
        }
    }

    #[test]
    fn ids_sort_by_the_microsecond_and_differ_within_one() {
        let ids: Vec<_> = (0..2500).map(|micros| EventId::at(noon() + TimeDelta::microseconds(micros))).collect();
        assert!(ids.is_sorted());
        assert_ne!(EventId::at(noon()), EventId::at(noon()));
    }
}
