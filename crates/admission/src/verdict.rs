use providers::{MAX_ITEMS, Refusal, Reply};
use store::{admission::NewEvent, tokens::TokenClaim};

/// The most deliveries that the items of one batch may make between them, since all go into one statement.
pub(crate) const MOST_BATCH_DELIVERIES: usize = 100_000;
/// What an event costs besides its bytes, in memory or in a statement.
pub(crate) const BYTES_PER_EVENT: usize = 1 << 10;

pub enum Verdict {
    Verified(Verified),
    Handshake(Reply),
    Rejected(RejectionReason),
}

/// A request that is what it claims to be, and that has yet to be routed and stored.
pub struct Verified {
    /// Those of a type that the endpoint wants. There is at most one, unless the request was split.
    pub(crate) events: Vec<NewEvent>,
    pub(crate) is_split: bool,
    /// A signed value that must not have come before with another body.
    pub(crate) token: Option<TokenClaim>,
    /// Whether it passed only under a secret that a rotation has replaced.
    pub needed_old_secret: bool,
}

impl Verified {
    pub(crate) fn one(event: NewEvent) -> Self {
        Self { events: vec![event], is_split: false, token: None, needed_old_secret: false }
    }

    pub fn is_wanted(&self) -> bool {
        !self.events.is_empty()
    }

    /// The memory that the items of a split request take. They share none with its body.
    pub fn bytes_of_items(&self) -> Option<usize> {
        let bytes = |NewEvent { payload, .. }: &NewEvent| BYTES_PER_EVENT + payload.head_bytes() + payload.body.len();
        (self.is_split && self.is_wanted()).then(|| self.events.iter().map(bytes).sum())
    }
}

#[derive(Debug, Clone, derive_more::Display)]
pub enum RejectionReason {
    #[display("the sender's address is not among the endpoint's `allowed_addresses`")]
    Address,
    Verification(Refusal),
    #[display("the signature is right, but it came before with another body")]
    TokenReused,
    #[display("the provider's key could not be fetched: {_0}")]
    KeyUnavailable(String),
    #[display("the subscription could not be confirmed: {_0}")]
    Unconfirmed(String),
    #[display(
        "the batch is too large to split. It may have {MAX_ITEMS} items, which may make {MOST_BATCH_DELIVERIES} \
         deliveries and repeat 32 MiB of its headers: turn `split` off and retry it, to store it whole"
    )]
    BatchTooLarge,
    #[display("it was spooled under a URL that had been withdrawn")]
    UrlWithdrawn,
    #[display("it was spooled, and the database refused it as an event: the node's log says why")]
    NotStored,
}

impl RejectionReason {
    /// A missing secret or key is not the provider's fault, and it should try again.
    pub fn status(&self) -> u16 {
        match self {
            Self::Address | Self::UrlWithdrawn => 403,
            Self::Verification(Refusal::NoSecret)
            | Self::KeyUnavailable(_)
            | Self::Unconfirmed(_)
            | Self::NotStored => 503,
            Self::Verification(_) | Self::TokenReused => 401,
            Self::BatchTooLarge => 413,
        }
    }

    pub fn code(&self) -> &'static str {
        match self {
            Self::Address => "address_not_allowed",
            Self::Verification(refusal) => refusal.code(),
            Self::TokenReused => "token_reused",
            Self::KeyUnavailable(_) => "key_unavailable",
            Self::Unconfirmed(_) => "subscription_unconfirmed",
            Self::BatchTooLarge => "batch_too_large",
            Self::UrlWithdrawn => "url_withdrawn",
            Self::NotStored => "not_stored",
        }
    }

    /// Whether the request came with no credentials or signature at all.
    pub fn is_unsigned(&self) -> bool {
        matches!(self, Self::Verification(Refusal::Missing { .. }))
    }
}
