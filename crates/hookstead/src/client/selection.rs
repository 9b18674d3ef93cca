use serde::{Serialize, Serializer};
use serde_json::json;

/// Which events. One must meet all that is given.
#[derive(clap::Args, Serialize)]
pub struct Selection {
    /// That came by this endpoint
    #[arg(long = "endpoint", value_name = "NAME_OR_ID", value_parser = not_blank)]
    endpoint_id: Option<String>,
    /// A type, or a pattern such as 'invoice.*'
    #[arg(long = "type", value_name = "TYPE", value_parser = not_blank)]
    r#type: Option<String>,
    #[arg(long, value_name = "ID", value_parser = not_blank)]
    provider_event_id: Option<String>,
    /// Received at this time or later: a time, a date, or how long ago, such as 1h
    #[arg(long, value_name = "TIME", value_parser = not_blank)]
    since: Option<String>,
    /// Received before this time
    #[arg(long, value_name = "TIME", value_parser = not_blank)]
    pub(super) until: Option<String>,
    /// With this text in the body, or for an erasure anywhere. Repeat it for any of several
    #[arg(long = "text", short = 'q', value_name = "TEXT", value_parser = not_blank)]
    #[serde(flatten, serialize_with = "q_or_texts")]
    texts: Vec<String>,
    /// Whose latest delivery to a destination has this status, such as failed
    #[arg(long = "status", value_name = "STATUS", value_parser = not_blank)]
    delivery_status: Option<String>,
    /// And ended for this reason, such as stale_event
    #[arg(long = "reason", value_name = "REASON", value_parser = not_blank, requires = "delivery_status")]
    delivery_reason: Option<String>,
    /// With an attempt at this time or later, whenever it was received
    #[arg(long, value_name = "TIME", value_parser = not_blank)]
    attempted_since: Option<String>,
    /// With an attempt before this time
    #[arg(long, value_name = "TIME", value_parser = not_blank)]
    attempted_until: Option<String>,
    /// With an attempt that got this answer, such as 200 or 5xx
    #[arg(long, value_name = "STATUS", value_parser = not_blank)]
    response_status: Option<String>,
    /// That this replay or retry sent
    #[arg(long = "job", value_name = "ID", value_parser = not_blank)]
    job_id: Option<String>,
    /// That an app got under this webhook-id
    #[arg(long, value_name = "ID", value_parser = not_blank)]
    webhook_id: Option<String>,
    /// With no delivery at all, such as those that came before there was a destination
    #[arg(long, conflicts_with = "delivery_status")]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unrouted: bool,
}

/// The API ignores an empty filter, so a shell variable that was not set would select everything.
pub(super) fn not_blank(typed: &str) -> Result<String, &'static str> {
    if typed.trim().is_empty() { Err("must not be empty") } else { Ok(typed.to_owned()) }
}

/// `texts` is refused until every node is upgraded, and `q` is not.
fn q_or_texts<S: Serializer>(texts: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    match texts {
        [] => json!({}),
        [one] => json!({"q": one}),
        several => json!({"texts": several}),
    }
    .serialize(serializer)
}
