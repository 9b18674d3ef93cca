use domain::{Clock, DestinationId, EndpointId, EventId, Label, Span, Timestamp};
use http::HeaderName;
use store::{attempts::Attempt, payloads::Payload, queue::Trigger};
use tenant_config::{destinations::targets::Target, endpoints::signers::Signer};

use crate::{
    courier::Courier,
    login::Logins,
    message::{Envelope, Message},
};

const EVENT_TYPE: &str = "hookstead.test";
/// Someone is waiting for the API's answer.
const LONGEST_TIMEOUT: Span = Span::seconds(20);

/// Sends one request that is signed like a delivery and marked as a test. Nothing is stored or retried.
pub async fn send_test_event(
    client: &outbound::Client,
    clock: &Clock,
    id: DestinationId,
    target: &Target,
    signer: Option<(EndpointId, &Signer)>,
) -> Attempt {
    let now = clock.now();
    let envelope = Envelope { id: EventId::at(now), number: 1, trigger: Trigger::First, at: now };
    let endpoint = signer.map_or(EndpointId::first_at(Timestamp::UNIX_EPOCH), |(endpoint, _)| endpoint);
    let payload = Payload {
        event_type: Some(Label::new(EVENT_TYPE.as_bytes())),
        headers: [("content-type", b"application/json".as_slice())].into_iter().collect(),
        ..Payload::bare(endpoint, format!(r#"{{"id":"{}","type":"{EVENT_TYPE}","test":true}}"#, envelope.id).into())
    };
    let mut message = Message::new(target, &envelope, &payload, signer.map(|(_, signer)| signer));
    message.set(HeaderName::from_static("hookstead-test"), b"true");
    if signer.is_none() {
        message.headers.remove("hookstead-endpoint-id");
    }
    Courier { client, logins: &Logins::default(), clock, id, target }
        .send(message, &envelope, target.settings.timeout.min(LONGEST_TIMEOUT))
        .await
        .0
}
