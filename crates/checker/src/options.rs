use std::path::PathBuf;

use domain::{DestinationUrl, Secret, Span};
use providers::Provider;

use crate::variation::VariationFlags;

#[derive(clap::Args)]
pub struct Options {
    /// The handler's URL. The events have real effects, so use a test instance that nothing else is sending to
    pub(crate) url: DestinationUrl,

    /// The secret to sign with
    #[arg(long, env = "HOOKSTEAD_SECRET", hide_env_values = true)]
    pub(crate) secret: Secret,

    /// A shell command that prints how many effects have happened so far
    #[arg(long, value_name = "CMD")]
    pub(crate) count_command: Option<String>,

    /// A shell command that prints the state of the resource $HOOKSTEAD_RESOURCE, to test an older event after a newer
    #[arg(long, value_name = "CMD")]
    pub(crate) state_command: Option<String>,

    /// Sign as this provider does, such as stripe, and not as the relay does
    #[arg(long)]
    pub(crate) provider: Option<Provider>,

    /// The provider's `verification` as JSON, for hmac and token
    #[arg(long, value_name = "JSON", requires = "provider")]
    pub(crate) verification: Option<String>,

    /// Base the events on this file in place of a sample
    #[arg(long, value_name = "FILE")]
    pub(crate) body: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) variation: VariationFlags,

    /// Where the body has its resource's id [default: /data/object/id, /data/id or /id]
    #[arg(long, value_name = "POINTER")]
    pub(crate) resource: Option<String>,

    /// Where the body has its version or time [default: /created, /timestamp, /updated_at or /version]
    #[arg(long, value_name = "POINTER")]
    pub(crate) version_at: Option<String>,

    /// Another field that must differ in each event, such as a payment's id. May be repeated
    #[arg(long, value_name = "POINTER")]
    pub(crate) unique: Vec<String>,

    /// The longest to wait for an effect of a handler that works in the background
    #[arg(long, value_name = "DURATION", default_value = "5s")]
    pub(crate) wait: Span,

    /// How long the count must stay the same before it is believed
    #[arg(long, value_name = "DURATION", default_value = "400ms")]
    pub(crate) quiet: Span,

    /// Print the report as JSON
    #[arg(long)]
    pub(crate) json: bool,
}
