use base64::{Engine, prelude::BASE64_STANDARD};
use providers::Sample;
use serde_json::{Map, json};

use super::{api::Api, table::plain};

/// Has the relay sign a request with an endpoint's secret, which the API never shows.
pub(super) async fn sign_as_provider(
    api: &Api,
    endpoint: &str,
    webhook_id: Option<&str>,
    request: &mut Sample,
) -> anyhow::Result<()> {
    let unsigned = json!({
        "url": request.url,
        "headers": Map::from_iter(request.headers.iter().map(|(name, value)| (name.clone(), json!(value)))),
        "body_base64": BASE64_STANDARD.encode(&request.body),
        "webhook_id": webhook_id,
    });
    let signature = api.post(&format!("/v1/endpoints/{endpoint}/sign"), &unsigned).await?;
    request.url = plain(&signature["url"]);
    for (name, value) in signature["headers"].as_object().into_iter().flatten() {
        request.set_header(name, plain(value));
    }
    Ok(())
}
