//! One module for each kind of destination that is sent to. A [`Transport`] sends one message and says what came of it.
//! Nothing here knows of retries, order, rates or the database.
//!
//! A message is taken only when its receiver has said so. Every request and connection goes through `outbound`, and so
//! through the address guard, and uses no credentials but the destination's own.
//!
//! To add a kind:
//!
//! 1. In `tenant_config::destinations`, give it a variant of `DestinationKind` and of `Target`, whose constructor holds
//!    its rules. Add its settings to `BrokerSettings`.
//! 2. Write its module here, and give it an arm in [`Transports::open`]. Imitate `pubsub` if it speaks HTTP, and
//!    `redis` if it keeps a connection.
//! 3. Run `scripts/regenerate`, and give it its fields in the console's `destinations` folder.

mod amqp;
mod attributes;
mod aws;
mod connections;
mod context;
mod http;
mod pubsub;
mod redaction;
mod redis;
mod s3;
mod sent;
mod sqs;
mod tokens;
mod transport;

use std::sync::Arc;

use domain::{AccountScope, Clock, DestinationId};
pub use redaction::{KEPT_BYTES, MASK, redacted, redacted_headers, redacted_url};
pub use sent::{Overload, Pushback, Sent, Verdict};
use tenant_config::{
    ConfigError,
    destinations::{sending::SendingConfig, target::Target},
};
pub use transport::{Ids, Message, Transport};

use crate::{
    amqp::Amqp, connections::Connections, context::Context, http::Http, pubsub::PubSub, redis::Redis, s3::S3, sqs::Sqs,
    tokens::Tokens,
};

/// What the transports of one node share. It outlives a lane, which comes and goes with its traffic.
pub struct Transports {
    client: outbound::Client,
    clock: Clock,
    tokens: Arc<Tokens>,
    connections: Arc<Connections>,
}

impl Transports {
    pub fn new(client: outbound::Client, clock: Clock) -> Self {
        Self { client, clock, tokens: Arc::default(), connections: Arc::default() }
    }

    /// Returns `None` for a pull destination, to which nothing is sent.
    pub fn open(
        &self,
        scope: AccountScope,
        id: DestinationId,
        config: &SendingConfig,
    ) -> tenant_config::Result<Option<Box<dyn Transport>>> {
        let client = match config.tls.as_ref().map(|tls| tls.parse()).transpose()? {
            Some((ca, identity)) => {
                self.client.with_tls(ca, identity).map_err(|why| ConfigError::invalid("tls", why))?
            }
            None => self.client.clone(),
        };
        let (clock, revision, headers) = (self.clock.clone(), config.revision, config.headers.clone());
        let env = config.transform.as_ref().map(|transform| transform.env.clone());
        let (context, tokens) = (Context { scope, id, revision, client, clock, headers, env }, self.tokens.clone());
        Ok(Some(match config.target.clone() {
            Target::Pull => return Ok(None),
            Target::Http(target) => Box::new(Http { context, tokens, target }),
            Target::Sqs(target) => Box::new(Sqs { context, target }),
            Target::S3(target, prefix) => Box::new(S3 { context, target, prefix }),
            Target::PubSub(target) => Box::new(PubSub { context, tokens, target }),
            Target::Amqp(target) => self.connections.transport(Amqp { context, target }),
            Target::Redis(target) => self.connections.transport(Redis { context, target }),
        }))
    }
}
