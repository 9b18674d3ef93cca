//! The local app that events are forwarded to.

use std::time::Duration;

use anyhow::Context;
use base64::{Engine, prelude::BASE64_STANDARD};
use domain::{DestinationUrl, EndpointId};
use http::{HeaderMap, HeaderName, HeaderValue};
use outbound::Answer;
use providers::Sample;
use serde::Serialize;
use serde_json::{Value, json};
use tenant_config::destinations::Signing;

use crate::{
    client::{api::Api, signing::sign_as_provider, table::plain},
    local_http,
};

const TIMEOUT: Duration = Duration::from_secs(25);
/// As much as an attempt keeps.
const KEPT_BYTES: usize = 1024;

pub(super) struct App {
    pub(super) url: DestinationUrl,
    signing: Signing,
    client: outbound::Client,
}

/// The app's answer, in the form that an acknowledgement takes. With no answer, `body` says why.
#[derive(Serialize)]
pub(super) struct Reply {
    status: Option<u16>,
    body: String,
}

impl Reply {
    pub(super) fn is_success(&self) -> bool {
        matches!(self.status, Some(200..300))
    }
}

pub(super) struct Message {
    pub(super) headers: HeaderMap,
    pub(super) body: Vec<u8>,
}

impl Message {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// Reads an event as the API gives it to a client that forwards it.
    pub(super) fn read(event: &Value) -> anyhow::Result<Self> {
        let header = |(name, value): (&String, _)| {
            Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(plain(value)).ok()?))
        };
        Ok(Self {
            headers: event["headers"].as_object().into_iter().flatten().filter_map(header).collect(),
            body: BASE64_STANDARD.decode(plain(&event["body_base64"])).context("the body is not base64")?,
        })
    }
}

impl App {
    pub(super) fn new(url: DestinationUrl, signing: Signing) -> anyhow::Result<Self> {
        Ok(Self { url, signing, client: local_http::client()? })
    }

    /// Prints a line about the attempt.
    pub(super) async fn forward(&self, api: &Api, message: Message) -> Reply {
        let [id, event_type] = ["webhook-id", "hookstead-event-type"].map(|name| json!(message.header(name)));
        let reply = match self.post(api, message).await {
            // The API takes no NUL.
            Ok(answer) => Reply {
                status: Some(answer.status.as_u16()),
                body: String::from_utf8_lossy(&answer.body).replace('\0', "\u{fffd}"),
            },
            Err(error) => Reply { status: None, body: format!("{error:#}") },
        };
        let line = json!({"id": id, "type": event_type, "status": reply.status, "reply": reply.body});
        api.print_line(&["id", "type", "status", "reply"], &line);
        reply
    }

    async fn post(&self, api: &Api, mut message: Message) -> anyhow::Result<Answer> {
        let endpoint =
            message.header("hookstead-endpoint-id").and_then(|id| id.parse().ok()).filter(|&id| id != EndpointId::NONE);
        let mut url = self.url.clone();
        if let Some(endpoint) = endpoint.filter(|_: &EndpointId| self.signing == Signing::Provider) {
            let headers =
                message.headers.iter().filter_map(|(name, it)| Some((name.to_string(), it.to_str().ok()?.to_owned())));
            let mut request = Sample { url: url.to_string(), headers: headers.collect(), body: message.body.clone() };
            let signed = sign_as_provider(api, &endpoint.to_string(), message.header("webhook-id"), &mut request).await;
            signed.context("it was not forwarded, because it could not be signed as its provider")?;
            url = request.url.parse()?;
            for (name, value) in request.headers {
                message.headers.insert(HeaderName::try_from(name)?, HeaderValue::try_from(value)?);
            }
        }
        Ok(self.client.post(&url, message.headers, message.body.into(), TIMEOUT, KEPT_BYTES).await?)
    }
}
