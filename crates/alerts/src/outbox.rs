//! Sends the queued messages to channels' URLs, and the queued emails. It retries what fails, and records the result on
//! the channel, or on the link that an email holds.
//!
//! Emails wait in a table of their own, because they are sealed and not all of them belong to an account.

use std::time::Duration;

use database::{Database, OwnConnection, Result};
use domain::{AccountScope, ChannelId, Span, SystemScope};
use identity::{
    emails::{self, LeasedEmail, OutgoingEmail},
    links::{self, MailStatus},
};
use sqlx::PgConnection;
use store::alert_messages::{self, Message};
use tenant_config::{ConfigError, Installation, channel_results, channels};
use tokio::{
    task::JoinSet,
    time::{sleep, timeout},
};

use crate::{
    failure::{Failure, TRIES_BEFORE_ALERT, log_failure},
    mailer::Mailer,
    post::post,
};

const POLL: Duration = Duration::from_millis(500);
const STATEMENT_LIMIT: Duration = Duration::from_secs(5);
/// An email that has been due for this long shows that no node with a mail server is running.
const ABANDONED_AFTER: Span = Span::minutes(10);
/// The most messages in flight. An account has at most 20 channels, each with one at a time, so no account can fill the
/// slots.
const MOST_AT_ONCE: usize = 200;
/// The lease on a message, after which another node may take it.
const TAKEN_FOR: Span = Span::seconds(30);
const WAITS: [Span; 8] = [
    Span::seconds(2),
    Span::seconds(10),
    Span::minutes(1),
    Span::minutes(5),
    Span::minutes(15),
    Span::hours(1),
    Span::hours(2),
    Span::hours(4),
];

#[derive(Clone)]
pub struct Outbox {
    pub system: SystemScope,
    pub database: Database,
    pub installation: Installation,
    pub client: outbound::Client,
    pub mailer: Option<Mailer>,
    /// Whether this node also posts to channels' URLs.
    pub posts: bool,
}

enum Outgoing {
    Message(Message),
    Letter(LeasedEmail),
}

impl Outbox {
    /// Runs for ever, on any number of nodes. Emails are sent one at a time.
    pub async fn run(self) {
        let (mut connection, mut messages, mut letters) =
            (OwnConnection::new(&self.database), JoinSet::new(), JoinSet::new());
        loop {
            while messages.try_join_next().is_some() {}
            let take = async |db: &mut PgConnection| self.take(db, &mut messages, &mut letters).await;
            connection.run(STATEMENT_LIMIT, take).await.unwrap_or_else(|error| log_failure(&error, "read the outbox"));
            if let Ok(None) = timeout(POLL, letters.join_next()).await {
                sleep(POLL).await;
            }
        }
    }

    async fn take(&self, db: &mut PgConnection, messages: &mut JoinSet<()>, letters: &mut JoinSet<()>) -> Result<()> {
        let now = self.installation.clock.now();
        if self.posts {
            for message in
                alert_messages::take_messages(db, self.system, MOST_AT_ONCE - messages.len(), now, now + TAKEN_FOR)
                    .await?
            {
                messages.spawn(self.clone().deliver(Outgoing::Message(message)));
            }
        }
        let due_by = if self.mailer.is_some() { now } else { now - ABANDONED_AFTER };
        if letters.is_empty()
            && let Some(letter) = emails::take_next(db, &self.installation, due_by).await?
        {
            letters.spawn(self.clone().deliver(Outgoing::Letter(letter?)));
        }
        Ok(())
    }

    async fn deliver(self, outgoing: Outgoing) {
        self.try_to_deliver(&outgoing).await.unwrap_or_else(|error| log_failure(&error, "send a message"));
    }

    async fn try_to_deliver(&self, outgoing: &Outgoing) -> Result<()> {
        let (channel, attempts) = self.channel_and_attempts(outgoing);
        let result = self.send(outgoing, channel.map(|(scope, id, _)| (scope, id))).await?;
        let (mut tx, now) = (self.database.pool().begin().await?, self.installation.clock.now());
        match (&result, channel) {
            (Some(Ok(())), Some((scope, id, _))) => channel_results::note_success(&mut tx, scope, id, now).await?,
            (Some(Err(failure)), Some((scope, id, may_alert))) => {
                let raises_alert = may_alert && failure.deserves_alert(attempts);
                channel_results::note_failure(&mut tx, scope, id, &failure.error, raises_alert, now).await?;
            }
            _ => {}
        }
        if let (Outgoing::Letter(LeasedEmail { letter: OutgoingEmail { link: Some(link), .. }, .. }), Some(result)) =
            (outgoing, &result)
        {
            let (status, error) = match result {
                Ok(()) => (MailStatus::Sent, None),
                Err(failure) if failure.is_final => (MailStatus::Failed, Some(failure.error.as_str())),
                Err(failure) => (MailStatus::Sending, Some(failure.error.as_str())),
            };
            links::note_mail(&mut tx, self.system, *link, status, error).await?;
        }
        let transient = result.and_then(Result::err).filter(|failure| !failure.is_final);
        match outgoing {
            Outgoing::Message(message) => {
                let wait = transient.and_then(|failure| {
                    Some(failure.asked_wait.unwrap_or(Span::ZERO).max(*WAITS.get(attempts as usize - 1)?))
                });
                alert_messages::settle_message(&mut tx, message, wait.map(|wait| now + wait)).await?;
            }
            // Taking an email has already set the time of its next try.
            Outgoing::Letter(_) if transient.is_some() => {}
            Outgoing::Letter(taken) => emails::remove(&mut tx, taken.id).await?,
        }
        Ok(tx.commit().await?)
    }

    /// Returns the channel, with whether a failure may raise an alert, and the number of attempts.
    fn channel_and_attempts(&self, outgoing: &Outgoing) -> (Option<(AccountScope, ChannelId, bool)>, i32) {
        match outgoing {
            Outgoing::Message(it) => (Some((it.scope, it.channel_id, it.raises_alert)), it.attempts),
            Outgoing::Letter(LeasedEmail { letter, attempts, .. }) => (
                letter.channel.as_ref().map(|it| (it.scope(self.system), it.id, it.raises_alert)),
                // An abandoned email has waited long enough to raise the alert at once.
                if self.mailer.is_some() { *attempts } else { TRIES_BEFORE_ALERT },
            ),
        }
    }

    /// `None` if it is no longer wanted, because its channel has been deleted or now has another address.
    async fn send(
        &self,
        outgoing: &Outgoing,
        channel: Option<(AccountScope, ChannelId)>,
    ) -> Result<Option<Result<(), Failure>>> {
        let channel = match channel {
            Some((scope, id)) => {
                match channels::get(&mut *self.database.pool().acquire().await?, self.installation.tenant(scope), id)
                    .await
                {
                    Err(ConfigError::NotFound(_)) => return Ok(None),
                    channel => Some(channel?),
                }
            }
            None => None,
        };
        Ok(match (outgoing, channel, &self.mailer) {
            (Outgoing::Message(it), Some(channel), _) => {
                Some(post(&self.client, &self.installation.clock, &channel, it.id, &it.body).await)
            }
            (Outgoing::Message(_), None, _) => None,
            (Outgoing::Letter(it), Some(channel), _) if channel.settings.email.as_ref() != Some(&it.letter.to) => None,
            (Outgoing::Letter(it), _, Some(mailer)) => {
                let result = mailer.send(it, &self.installation.public_url, &self.client).await;
                Some(result.inspect_err(|it| {
                    tracing::warn!(error = it.error, will_retry = !it.is_final, "could not send an email")
                }))
            }
            (Outgoing::Letter(_), _, None) => {
                Some(Err(Failure::transient("no node is sending mail, so ask the operator to check --smtp-url")))
            }
        })
    }
}
