//! `hookstead listen` fetches events and posts them to a local app.

mod app;
mod following;
mod staying;

use std::{env, fs};

use domain::DestinationUrl;
use tenant_config::destinations::Signing;

use self::app::App;
use super::{api::Api, names};

#[derive(clap::Args)]
pub struct Options {
    /// Your app's handler
    #[arg(long, value_name = "URL")]
    forward: DestinationUrl,

    /// Keep events while this command is not running, in a pull destination named after you and this machine
    #[arg(long)]
    stay: bool,

    /// Stay, in the pull destination with this name. It is created if it is not there
    #[arg(long)]
    name: Option<String>,

    /// Stay, in the pull destination with this name or id, which must exist
    #[arg(long, value_name = "NAME_OR_ID", conflicts_with = "name")]
    destination: Option<String>,

    /// With `provider`, each event is also signed as its provider signs, with its endpoint's secret
    #[arg(long, value_name = "standard|provider", default_value = "standard")]
    signing: Signing,
}

pub(super) async fn run(api: &Api, options: Options) -> anyhow::Result<()> {
    let app = App::new(options.forward, options.signing)?;
    let id = match (options.destination, options.name.or_else(|| options.stay.then(own_name))) {
        (Some(destination), _) => api.id_of(&names::DESTINATION, &destination).await?,
        (None, Some(name)) => staying::find_or_create(api, name.trim()).await?,
        (None, None) => return following::run(api, &app).await,
    };
    staying::run(api, &app, &id).await
}

/// Listeners that share a destination each get only some of its events, so each person gets a name of their own.
fn own_name() -> String {
    let parts = [env::var("USER").ok(), fs::read_to_string("/etc/hostname").ok()];
    let parts: Vec<_> = parts.iter().flatten().map(|part| part.trim()).collect();
    format!("hookstead listen ({})", parts.join("@"))
}
