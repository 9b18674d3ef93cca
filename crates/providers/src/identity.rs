use std::{borrow::Cow, fmt};

use domain::Timestamp;

use crate::{Request, time::read_event_time};

/// What a verified request says about its event. The bytes are the sender's: any length, and not always text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Identity {
    /// The provider's id for the event, to show and to search by.
    pub id: Option<Vec<u8>>,
    /// Equal only for repeats of one event. It is the id, unless the id alone cannot promise that.
    pub dedup_key: Option<Vec<u8>>,
    pub event_type: Option<Vec<u8>>,
    pub occurred_at: Option<Timestamp>,
}

impl Identity {
    pub(crate) fn new(id: Option<Cow<[u8]>>, event_type: Option<Cow<[u8]>>, time: Option<Cow<[u8]>>) -> Self {
        let id = id.map(Cow::into_owned);
        let occurred_at = time.as_deref().and_then(read_event_time);
        Self { dedup_key: id.clone(), id, event_type: event_type.map(Cow::into_owned), occurred_at }
    }
}

/// Each part after its length, so that no two lists give the same key.
pub(crate) fn join_key(parts: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut key = Vec::new();
    for part in parts.iter().map(AsRef::as_ref) {
        key.extend_from_slice(&(part.len() as u64).to_be_bytes());
        key.extend_from_slice(part);
    }
    key
}

/// Where a sender puts something.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    Header(&'static str),
    Pointer(&'static str),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Header(name) => write!(f, "the `{name}` header"),
            Self::Pointer(pointer) => write!(f, "`{pointer}`"),
        }
    }
}

/// How a sender's events are identified.
pub(crate) enum Naming {
    /// For each of the three, the first of its places that holds something.
    Places { id: &'static [Place], event_type: &'static [Place], time: &'static [Place] },
    /// By code, with words for the documentation.
    Custom { identify: fn(&Request) -> Identity, dedup_key: Option<&'static str>, event_type: Option<&'static str> },
}

impl Naming {
    pub(crate) fn identify(&self, request: &Request) -> Identity {
        let lists = match *self {
            Self::Places { id, event_type, time } => [id, event_type, time],
            Self::Custom { identify, .. } => return identify(request),
        };
        let pointers = lists.into_iter().flatten().filter_map(|place| match *place {
            Place::Pointer(pointer) => Some(pointer),
            Place::Header(_) => None,
        });
        let mut in_body = request.json().find_each(pointers);
        let mut read = |place: &Place| match place {
            Place::Header(name) => request.header(name).map(Cow::Borrowed),
            Place::Pointer(_) => in_body.next()??.text(),
        };
        // Every place is read, even after a find, to keep `in_body` in step with the pointers.
        let [id, event_type, time] = lists.map(|places| places.iter().map(&mut read).fold(None, Option::or));
        Identity::new(id, event_type, time)
    }

    pub(crate) fn describe_dedup_key(&self) -> Option<String> {
        match self {
            Self::Places { id, .. } => in_words(id),
            Self::Custom { dedup_key, .. } => dedup_key.map(String::from),
        }
    }

    pub(crate) fn describe_event_type(&self) -> Option<String> {
        match self {
            Self::Places { event_type, .. } => in_words(event_type),
            Self::Custom { event_type, .. } => event_type.map(String::from),
        }
    }
}

fn in_words(places: &[Place]) -> Option<String> {
    places.iter().map(Place::to_string).reduce(|earlier, later| format!("{earlier}, or else {later}"))
}
