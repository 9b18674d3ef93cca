//! What a parent and its child say to each other. Each message is its length in four bytes, then itself in `postcard`.
//!
//! The parent sends the `Limits`, and the child answers whether it has confined itself. Then each [`Request`] gets a
//! [`Response`].

use std::{io, sync::Arc};

use bodies::Payload;
use bytes::Bytes;
use domain::{EventId, Label};
use postcard::ser_flavors::Size;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::Failure;

#[derive(Serialize, Deserialize)]
pub struct Script {
    pub(crate) source: String,
    /// As JSON.
    pub(crate) env: String,
}

impl Script {
    pub fn new(source: &str, env: &impl Serialize) -> Arc<Self> {
        Self { source: source.to_owned(), env: serde_json::to_string(env).expect("it is a map of strings") }.into()
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) scripts: Vec<Arc<Script>>,
    /// Each with the index of its script.
    pub(crate) tasks: Vec<(usize, Arc<Task>)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Task {
    /// Compiles the script, and runs none of it.
    Check,
    Run {
        event: Box<Event>,
        keeps_logs: bool,
    },
}

impl Task {
    pub(crate) fn body_bytes(&self) -> usize {
        if let Self::Run { event, .. } = self { event.body.len() } else { 0 }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Event {
    pub(crate) id: u128,
    pub(crate) event_type: Option<String>,
    pub(crate) provider: String,
    pub(crate) path: Bytes,
    pub(crate) query: Bytes,
    /// As `domain::Headers` stores them.
    pub(crate) headers: Bytes,
    pub(crate) body: Bytes,
}

impl Event {
    pub(crate) fn new(id: EventId, payload: &Payload) -> Self {
        Self {
            id: id.uuid().as_u128(),
            event_type: payload.event_type.as_ref().map(Label::to_string),
            provider: payload.provider.clone(),
            path: payload.path.clone().into(),
            query: payload.query.clone().into(),
            headers: Bytes::copy_from_slice(payload.headers.as_bytes()),
            body: payload.body.clone(),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Response {
    /// For the first tasks of the request, in order. There is at least one.
    pub(crate) answers: Vec<Answer>,
    /// The last answer's script has left something behind, so the process must run no other.
    pub(crate) is_spent: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Answer {
    /// `None` if the script skipped the event.
    pub(crate) result: Result<Option<Returned>, Failure>,
    pub(crate) logs: Vec<String>,
}

impl From<Failure> for Answer {
    fn from(failure: Failure) -> Self {
        Self { result: Err(failure), logs: Vec::new() }
    }
}

/// What a script returned, still unchecked.
#[derive(Serialize, Deserialize)]
pub(crate) struct Returned {
    /// All but the body, as JSON.
    pub(crate) fields: String,
    pub(crate) body: Option<Bytes>,
}

pub(crate) fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let length = postcard::serialize_with_flavor(message, Size::default()).map_err(io::Error::other)?;
    let mut bytes = Vec::with_capacity(4 + length);
    bytes.extend(u32::try_from(length).map_err(io::Error::other)?.to_be_bytes());
    postcard::to_io(message, bytes).map_err(io::Error::other)
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    postcard::from_bytes(bytes).map_err(io::Error::other)
}
