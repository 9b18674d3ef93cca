use domain::{AccountId, AlertId, ChannelId, DestinationId, EndpointId, Timestamp};
use serde::Serialize;
use store::alerts::{AlertKind, AlertRow};
use utoipa::ToSchema;

#[derive(Debug, Serialize, ToSchema)]
pub struct Alert {
    pub id: AlertId,
    pub account_id: AccountId,
    pub account_name: String,
    pub kind: AlertKind,
    pub destination_id: Option<DestinationId>,
    pub endpoint_id: Option<EndpointId>,
    pub channel_id: Option<ChannelId>,
    /// What happened and what to do, for people.
    pub message: String,
    /// A command line that does what the message advises, if one can.
    pub command: Option<String>,
    /// How many deliveries, rejections or events it stands for.
    pub count: i64,
    pub raised_at: Timestamp,
    pub updated_at: Timestamp,
    /// Null while it is open.
    pub resolved_at: Option<Timestamp>,
}

impl From<AlertRow> for Alert {
    fn from(row: AlertRow) -> Self {
        use AlertKind::*;
        let (count, endpoint) = (row.count, EndpointId::from(row.subject));
        let name = row.name.as_deref().unwrap_or("(deleted)");
        let message = match row.kind {
            DeliveryFailed => {
                format!("Deliveries to \"{name}\" have failed for good: {count}. Mend the app, then replay them.")
            }
            DestinationDown => {
                format!("\"{name}\" is down. Its events wait, and go out by themselves when it is back.")
            }
            DestinationGone => {
                format!("\"{name}\" answered 410, so it is paused. Its events wait until you resume it.")
            }
            BacklogOld => format!("A delivery to \"{name}\" has been pending for longer than it should be."),
            Rejections => {
                format!("Requests to \"{name}\" are failing verification: {count}. Check its secret, then retry them.")
            }
            EndpointSilent => format!("No event has come to \"{name}\" for longer than it should be silent."),
            QuotaNear => format!("\"{name}\" has used 80% of this month's events: {count}."),
            QuotaPassed => {
                format!("\"{name}\" has passed this month's events, with {count}. They are still delivered.")
            }
            EventsExpiring => {
                format!("Undelivered events of \"{name}\" are past their retention, and will soon expire: {count}.")
            }
            EventsExpired => format!("Events of \"{name}\" expired without being delivered: {count}."),
            ChannelFailing => {
                format!("Alerts could not be sent to the channel \"{name}\". The list of channels says why.")
            }
            DeliveriesSkipped => format!(
                "Events to \"{name}\" were held back, since they may be repeats: {count}. If they are not, replay them."
            ),
            DuplicatesDiffer => format!(
                "Repeats of events to \"{name}\" came with other bodies: {count}. They are kept as duplicates. Release any that is an event of its own."
            ),
            EventsUnrouted if endpoint == EndpointId::NONE => {
                format!("Events published by the API had no destination to go to: {count}. Add one, then replay them.")
            }
            EventsUnrouted => {
                format!("Events to \"{name}\" had no destination to go to: {count}. Add one, then replay them.")
            }
            RejectionsExpiring => format!(
                "Requests to \"{name}\" that failed verification will soon be deleted: {count}. If they are real, correct its secret and retry them."
            ),
            TransformFailing => format!(
                "The script of \"{name}\" fails on events, which wait: {count}. Correct it, and they go out by themselves."
            ),
            RecoveryFailing => format!(
                "The provider of \"{name}\" cannot be asked for events that never came. The endpoint's page says why."
            ),
        };
        let replay_skipped =
            |reason| format!("hookstead replay --endpoint {endpoint} --status skipped --reason {reason}");
        let command = match row.kind {
            DeliveryFailed => {
                Some(format!("hookstead replay --status failed --destination {}", DestinationId::from(row.subject)))
            }
            DeliveriesSkipped => Some(["stale_event", "dedup_key_reused"].map(replay_skipped).join(" && ")),
            EventsUnrouted => Some("hookstead replay --unrouted".to_owned()),
            RecoveryFailing => Some(format!("hookstead recovery {endpoint}")),
            _ => None,
        };
        let (destination_id, endpoint_id, channel_id) = match row.kind {
            DeliveryFailed | DestinationDown | DestinationGone | BacklogOld | TransformFailing => {
                (Some(row.subject.into()), None, None)
            }
            Rejections | RejectionsExpiring | EndpointSilent | RecoveryFailing => (None, Some(endpoint), None),
            DeliveriesSkipped | DuplicatesDiffer | EventsUnrouted => {
                (None, Some(endpoint).filter(|&id| id != EndpointId::NONE), None)
            }
            ChannelFailing => (None, None, Some(row.subject.into())),
            QuotaNear | QuotaPassed | EventsExpiring | EventsExpired => (None, None, None),
        };
        Self {
            id: row.id,
            account_id: row.account_id.into(),
            account_name: row.account_name,
            kind: row.kind,
            destination_id,
            endpoint_id,
            channel_id,
            message,
            command,
            count,
            raised_at: row.raised_at,
            updated_at: row.updated_at,
            resolved_at: row.resolved_at,
        }
    }
}
