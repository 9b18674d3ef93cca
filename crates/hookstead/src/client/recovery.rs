use anyhow::Context;
use serde_json::json;

use super::{api::Api, following, names, table::plain};

#[derive(clap::Args)]
pub struct Endpoint {
    /// An endpoint's name or id
    endpoint: String,
}

#[derive(clap::Args)]
pub struct Recover {
    #[command(flatten)]
    endpoint: Endpoint,
    /// How far back to look [default: to when the endpoint was made]
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
}

pub(super) async fn show(api: &Api, Endpoint { endpoint }: Endpoint) -> anyhow::Result<()> {
    let id = api.id_of(&names::ENDPOINT, &endpoint).await?;
    api.print_one(&api.get(&format!("/v1/endpoints/{id}/recovery")).await?);
    Ok(())
}

pub(super) async fn recover(api: &Api, Recover { endpoint, since }: Recover) -> anyhow::Result<()> {
    let id = api.id_of(&names::ENDPOINT, &endpoint.endpoint).await?;
    let job = following::follow(api, &format!("/v1/endpoints/{id}/recover"), json!({"since": since})).await?;
    let reported = following::report(api, &job);
    if job["status"] != "failed" {
        return reported;
    }
    reported.context(plain(&api.get(&format!("/v1/endpoints/{id}/recovery")).await?["error"]))
}
