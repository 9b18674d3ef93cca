use std::time::Duration;

use database::{Database, Link};
use domain::{Email, Secret};
use lettre::{
    AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    message::{Mailbox, header::ContentType},
};
use tenant_config::{
    Installation,
    emails::{self, Letter},
};
use tokio::time::{sleep, timeout};

use crate::log_failure;

const POLL: Duration = Duration::from_millis(500);
const STATEMENT_LIMIT: Duration = Duration::from_secs(5);
/// Less than the minute after which another node would take the letter.
const SEND_LIMIT: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum MailerError {
    #[error("--smtp-url must look like smtps://user:password@host, or smtp://host:587?tls=required")]
    Url,
    #[error("--mail-from must be an address that mail can come from")]
    Sender,
}

pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

impl Mailer {
    pub fn new(url: &Secret, from: &Email) -> Result<Self, MailerError> {
        Ok(Self {
            transport: AsyncSmtpTransport::<Tokio1Executor>::from_url(url.expose())
                .map_err(|_| MailerError::Url)?
                .build(),
            from: Mailbox::new(Some("Hookstead".to_owned()), from.as_str().parse().map_err(|_| MailerError::Sender)?),
        })
    }

    /// Empties the outbox, for ever.
    pub async fn run(self, database: Database, installation: Installation) {
        let mut link = database.link();
        loop {
            let sent = self.run_once(&mut link, &installation).await;
            if !sent.inspect_err(|error| log_failure(error, "empty the outbox")).unwrap_or(false) {
                sleep(POLL).await;
            }
        }
    }

    async fn run_once(&self, link: &mut Link, installation: &Installation) -> sqlx::Result<bool> {
        let next = link.run(STATEMENT_LIMIT, async |db| Ok(emails::take_next(db, installation).await?)).await?;
        let Some((id, letter)) = next else { return Ok(false) };
        match self.send(letter).await {
            Ok(()) => link.run(STATEMENT_LIMIT, async |db| emails::remove(db, id).await).await?,
            Err(error) => tracing::warn!(%error, "could not send an email; it will be tried again"),
        }
        Ok(true)
    }

    async fn send(&self, letter: Letter) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        let message = Message::builder()
            .from(self.from.clone())
            .to(Mailbox::new(None, letter.to.as_str().parse()?))
            .subject(letter.subject)
            .header(ContentType::TEXT_PLAIN)
            .body(letter.text)?;
        timeout(SEND_LIMIT, self.transport.send(message)).await??;
        Ok(())
    }
}
