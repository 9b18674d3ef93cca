use serde::Serialize;

/// Which events. One must meet all that is given.
#[derive(clap::Args, Serialize)]
pub struct Selection {
    #[arg(long = "endpoint", value_name = "ID")]
    endpoint_id: Option<String>,
    /// The exact type
    #[arg(long = "type", value_name = "TYPE")]
    r#type: Option<String>,
    #[arg(long, value_name = "ID")]
    provider_event_id: Option<String>,
    /// Received at this time or date, or later
    #[arg(long, value_name = "TIME")]
    pub(super) since: Option<String>,
    /// Received before this time or date
    #[arg(long, value_name = "TIME")]
    pub(super) until: Option<String>,
    /// With this text in the body
    #[arg(long = "text", short, value_name = "TEXT")]
    q: Option<String>,
    /// With a delivery that has this status, such as failed
    #[arg(long = "status", value_name = "STATUS")]
    delivery_status: Option<String>,
}
