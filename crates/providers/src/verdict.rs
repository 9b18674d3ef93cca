use crate::{Identity, Refusal};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// A verified event, to be stored.
    Event(Identity),
    /// The sender is testing the URL. Answer it and store nothing.
    Handshake(Reply),
    Refused(Refusal),
}

/// An answer whose form the sender dictates.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply {
    pub status: u16,
    pub content_type: Option<&'static str>,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

impl Reply {
    pub(crate) fn empty(status: u16) -> Self {
        Self { status, content_type: None, headers: Vec::new(), body: Vec::new() }
    }
}
