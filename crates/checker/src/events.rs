//! Makes distinct events out of one body, by giving it a new id, resource and version each time.

use std::{fs, ops::Range};

use anyhow::{Context, ensure};
use chrono::{DateTime, SecondsFormat, TimeDelta};
use domain::{Clock, Timestamp};
use serde_json::{Value, json};

use crate::{Options, signer::Signer};

const USUAL_RESOURCES: [&str; 3] = ["/data/object/id", "/data/id", "/id"];
const USUAL_VERSIONS: [&str; 4] = ["/created", "/timestamp", "/updated_at", "/version"];
const SAMPLE_PAYMENT: &str = "/data/object/payment";
/// Each event is a second newer than the last, and starting this far back keeps them all in the past.
const HEAD_START: TimeDelta = TimeDelta::seconds(30);
/// Too many to repeat between runs, and few enough for JavaScript to read exactly.
const NEW_NUMBERS: Range<u64> = 1 << 40..1 << 48;

fn sample(event_type: Option<String>) -> Value {
    json!({
        "id": "evt_sample",
        "type": event_type.as_deref().unwrap_or("payment.succeeded"),
        "created": 1_700_000_000,
        "data": { "object": { "id": "sub_sample", "payment": "pay_sample", "email": "ada@example.com" } },
    })
}

/// What several events can be about.
pub(crate) struct Resource(Option<Value>);

impl Resource {
    pub(crate) fn id(&self) -> String {
        self.0.as_ref().map(text).unwrap_or_default()
    }
}

pub(crate) struct Events {
    /// `None` for a provider's sample, which comes with a new id each time.
    given: Option<Vec<u8>>,
    /// Null if the body is not JSON.
    model: Value,
    /// The provider's id in the model, which each event replaces.
    event_id: Option<String>,
    /// This and the next two are JSON pointers.
    resource: Option<String>,
    version: Option<String>,
    unique: Vec<String>,
    time: Timestamp,
    count: u64,
}

impl Events {
    pub(crate) fn new(options: &Options, signer: &Signer) -> anyhow::Result<Self> {
        let mut unique = options.unique.clone();
        let given = match (&options.body, options.provider) {
            (Some(path), _) => Some(fs::read(path).with_context(|| format!("could not read {}", path.display()))?),
            (None, Some(_)) => None,
            (None, None) => {
                unique.push(SAMPLE_PAYMENT.to_owned());
                Some(sample(options.variation.variation().event_type).to_string().into_bytes())
            }
        };
        let now = Clock::default().now();
        let first = signer.sign(given.clone(), now)?;
        let body = &first.request.body;
        let model: Value =
            serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body)).unwrap_or_default();
        for pointer in unique.iter().chain(&options.resource).chain(&options.version_at) {
            ensure!(model.pointer(pointer).is_some(), "the body has nothing at the JSON pointer {pointer}");
        }

        let event_id = signer.identify(&first).and_then(|identity| String::from_utf8(identity.id?).ok());
        let holds_other_than_event_id = |at: &&str| model.pointer(at).is_some_and(|it| Some(text(it)) != event_id);
        let usual = |pointers: &[&str]| pointers.iter().copied().find(holds_other_than_event_id).map(String::from);
        let resource = options.resource.clone().or_else(|| usual(&USUAL_RESOURCES));
        let version = options.version_at.clone().or_else(|| usual(&USUAL_VERSIONS));
        // Behind the relay a handler may still key on the provider's id, which is usually here.
        if resource.as_deref() != Some("/id") && holds_other_than_event_id(&"/id") {
            unique.push("/id".to_owned());
        }
        Ok(Self { given, model, event_id, resource, version, unique, time: now - HEAD_START, count: 0 })
    }

    pub(crate) fn has_versions(&self) -> bool {
        self.version.is_some()
    }

    /// Where the body names no resource that is known, all events are about the same one.
    pub(crate) fn new_resource(&self) -> Resource {
        Resource(self.resource.as_ref().and_then(|pointer| self.model.pointer(pointer)).map(another))
    }

    /// The body of an event that is newer than all before it.
    pub(crate) fn next(&mut self, resource: &Resource, signer: &Signer) -> anyhow::Result<Vec<u8>> {
        (self.time, self.count) = (self.time + TimeDelta::seconds(1), self.count + 1);
        let bytes = match &self.given {
            Some(given) if self.model.is_null() => return Ok(self.with_new_id(given)),
            Some(_) => self.model.to_string().into_bytes(),
            None => signer.sign(None, self.time)?.request.body,
        };
        let Ok(mut body) = serde_json::from_slice::<Value>(&bytes) else { return Ok(bytes) };
        let number = fastrand::u64(NEW_NUMBERS);
        if let Some(id) = &self.event_id {
            replace_all(&mut body, id, number);
        } else if let Some(members) = body.as_object_mut() {
            // Where a provider sends no id, a handler can tell events apart only by their bodies.
            members.insert("hookstead_check".to_owned(), number.into());
        }
        let mut set = |pointer: Option<&String>, change: &dyn Fn(&Value) -> Value| {
            if let Some(value) = pointer.and_then(|pointer| body.pointer_mut(pointer)) {
                *value = change(value);
            }
        };
        self.unique.iter().for_each(|pointer| set(Some(pointer), &another));
        set(self.resource.as_ref(), &|_| resource.0.clone().unwrap_or_default());
        set(self.version.as_ref(), &|version| later(version, self.time, self.count));
        // Spaced as no serializer would by default, so a handler that verifies re-serialized JSON is found out.
        Ok(format!("{body:#}\n").into_bytes())
    }

    fn with_new_id(&self, body: &[u8]) -> Vec<u8> {
        match (&self.event_id, str::from_utf8(body)) {
            (Some(id), Ok(body)) => body.replace(id, &format!("{id}{}", fastrand::u64(NEW_NUMBERS))).into_bytes(),
            _ => body.to_vec(),
        }
    }
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn another(id: &Value) -> Value {
    renumbered(id, fastrand::u64(NEW_NUMBERS))
}

/// An id of the same kind: a number, a UUID, or text with the same prefix.
fn renumbered(id: &Value, number: u64) -> Value {
    let Some(id) = id.as_str() else { return number.into() };
    match id.rsplit_once('-') {
        Some((start, end)) if id.len() == 36 && end.len() == 12 => format!("{start}-{number:012x}").into(),
        _ => format!("{}{number}", id.rfind('_').map_or("", |end| &id[..=end])).into(),
    }
}

fn replace_all(value: &mut Value, id: &str, number: u64) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| replace_all(item, id, number)),
        Value::Object(members) => members.values_mut().for_each(|member| replace_all(member, id, number)),
        _ if text(value) == id => *value = renumbered(value, number),
        _ => {}
    }
}

/// `time` in the form that `version` has, or for a plain counter `count` more.
fn later(version: &Value, time: Timestamp, count: u64) -> Value {
    let written = text(version);
    if DateTime::parse_from_rfc3339(&written).is_ok() {
        return time.to_rfc3339_opts(SecondsFormat::Secs, true).into();
    }
    let number = match written.parse::<i64>() {
        Ok(1_000_000_000_000..) => time.timestamp_millis(),
        Ok(1_000_000_000..) | Err(_) => time.timestamp(),
        Ok(counter) => counter.saturating_add_unsigned(count),
    };
    if version.is_string() { number.to_string().into() } else { number.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_id_keeps_the_form_of_the_old() {
        let cases = [
            (json!(7), json!(255)),
            (json!("cs_test_a1"), json!("cs_test_255")),
            (json!("plain"), json!("255")),
            (json!("017f22e2-79b0-7cc3-98c4-dc0c0c07398f"), json!("017f22e2-79b0-7cc3-98c4-0000000000ff")),
        ];
        for (old, new) in cases {
            assert_eq!(renumbered(&old, 255), new);
        }
    }

    #[test]
    fn a_later_version_keeps_the_form_of_the_old() {
        let time = DateTime::from_timestamp(1_800_000_000, 0).unwrap();
        let cases = [
            (json!(3), json!(5)),
            (json!("3"), json!("5")),
            (json!(1_700_000_000), json!(1_800_000_000)),
            (json!(1_700_000_000_000_i64), json!(1_800_000_000_000_i64)),
            (json!("2020-01-01T00:00:00+02:00"), json!("2027-01-15T08:00:00Z")),
        ];
        for (old, new) in cases {
            assert_eq!(later(&old, time, 2), new);
        }
    }
}
