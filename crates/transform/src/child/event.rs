//! An event as a script is given it.

use std::borrow::Cow;

use domain::{EventId, Headers, time_of};
use providers::{MAX_UNPACKED_BYTES, json_in, unpack};
use serde_json::{Map, Value, json};

use crate::{Failure, protocol::Event};

/// What `runner.js` builds the event from.
pub(super) struct Parts<'a> {
    /// JSON: the event without its body, the time for its clock, and the seed of its random numbers.
    pub(super) head: String,
    pub(super) text: Cow<'a, str>,
    /// The JSON for `event.body`, if that is not `text` itself.
    pub(super) json: Option<String>,
}

impl<'a> Parts<'a> {
    pub(super) fn of(event: &'a Event) -> Result<Self, Failure> {
        let headers = Headers::from(event.headers.to_vec());
        let header = |wanted| headers.iter().find_map(|(name, value)| (name == wanted).then_some(value));
        let text = match unpack(header("content-encoding"), &event.body) {
            // A body that unpacks to more has been cut short, at a separator somewhere near the limit.
            Some(unpacked) if unpacked.len() > MAX_UNPACKED_BYTES / 2 => return Err(Failure::MemoryLimit),
            Some(unpacked) => String::from_utf8_lossy(&unpacked).into_owned().into(),
            None => text_of(&event.body),
        };
        let json = json_for(&text, header("content-type"));
        let (id, seed) = (EventId::from(uuid::Uuid::from_u128(event.id)), blake3::hash(&event.id.to_be_bytes()));
        let head = json!({
            "event": {
                "id": id,
                "type": event.event_type,
                "provider": event.provider,
                "received_at": time_of(id.uuid()),
                "path": text_of(&event.path),
                "query": fields_of(&event.query),
                "headers": joined(&headers),
            },
            "now": time_of(id.uuid()).timestamp_millis(),
            "seed": seed.as_bytes().as_chunks().0[..4].iter().map(|&bytes| i32::from_be_bytes(bytes)).collect::<Vec<_>>(),
        });
        Ok(Self { head: head.to_string(), text, json })
    }
}

fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    // This check is many times as fast as the lossy conversion, which is seldom needed.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from)
}

/// The JSON that filters see in a form, or else the form's fields.
fn json_for(text: &str, content_type: Option<&[u8]>) -> Option<String> {
    let json = json_in(content_type, None, text.as_bytes());
    if *json != *text.as_bytes() {
        return Some(text_of(&json).into_owned());
    }
    let is_form = content_type?.trim_ascii().to_ascii_lowercase().starts_with(b"application/x-www-form-urlencoded");
    // `curl -d` labels JSON as a form.
    (is_form && !text.trim_start().starts_with(['{', '['])).then(|| Value::from(fields_of(text.as_bytes())).to_string())
}

/// A name that is repeated gets a list of its values.
fn fields_of(form: &[u8]) -> Map<String, Value> {
    let mut fields = Map::new();
    for (name, value) in form_urlencoded::parse(form) {
        match fields.entry(name).or_insert(Value::Null) {
            none @ Value::Null => *none = value.into(),
            Value::Array(values) => values.push(value.into()),
            first => *first = json!([first, value]),
        }
    }
    fields
}

fn joined(headers: &Headers) -> Map<String, Value> {
    let mut joined = Map::new();
    for (name, value) in headers.iter() {
        let (entry, value) = (joined.entry(name).or_insert(Value::Null), text_of(value));
        *entry = entry.as_str().map_or_else(|| value.to_string(), |earlier| format!("{earlier}, {value}")).into();
    }
    joined
}
