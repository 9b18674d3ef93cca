use std::collections::BTreeMap;

use actix_web::post;
use base64::{Engine, prelude::BASE64_STANDARD};
use domain::{DestinationUrl, EndpointId, EventId};
use http::{HeaderName, Method};
use serde::{Deserialize, Serialize};
use tenant_config::endpoints::signers;
use transports::Message;
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use crate::{
    access::Developer,
    input::{Body, Id},
    reply::{ApiError, Reply, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(sign);
}

const MOST_HEADERS: usize = 200;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct UnsignedRequest {
    /// Where you will post it. Some providers sign this too.
    url: DestinationUrl,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    body_base64: String,
    /// For a provider that signs the message's id. By default a new one.
    webhook_id: Option<EventId>,
}

#[derive(Serialize, ToSchema)]
struct Signature {
    /// Some providers put their signature into the query.
    url: String,
    /// To add to the request, in place of any with the same names.
    headers: BTreeMap<String, String>,
}

/// Sign a request as an endpoint's provider would
///
/// It is signed with the endpoint's secret, as for a destination with `signing: "provider"`. Nothing is sent or stored.
#[utoipa::path(params(("id" = EndpointId, Path)), request_body = UnsignedRequest, responses((status = 200, body = Signature)))]
#[post("/v1/endpoints/{id}/sign")]
async fn sign(tenant: Developer, Id(id): Id<EndpointId>, Body(request): Body<UnsignedRequest>) -> Reply {
    let signer = signers::of_endpoint(&mut *tenant.db().await?, tenant.config(), id).await?;
    let signer = signer.ok_or(ApiError::new(409, "no_secret", "The endpoint has no secret to sign with yet."))?;
    let body =
        BASE64_STANDARD.decode(request.body_base64).map_err(|_| ApiError::invalid("body_base64", "must be base64"))?;
    let url = request.url.as_url();
    let mut message = Message { method: Method::POST, url: Some(url.clone()), body: body.into(), ..Message::default() };
    if request.headers.len() > MOST_HEADERS {
        return Err(ApiError::invalid("headers", format!("must have at most {MOST_HEADERS} entries")));
    }
    for (name, value) in request.headers {
        let name = HeaderName::try_from(name)
            .map_err(|_| ApiError::invalid("headers", "has a name that HTTP does not allow"))?;
        message.set(name, value.as_bytes());
    }
    let now = tenant.now();
    delivery::sign_as_provider(&mut message, &signer, request.webhook_id.unwrap_or(EventId::at(now)), now);
    let added = message
        .own_headers
        .iter()
        .filter_map(|name| Some((name.to_string(), message.headers.get(name)?.to_str().ok()?.to_owned())));
    ok(Signature { headers: added.collect(), url: message.url.as_ref().unwrap_or(url).to_string() })
}
