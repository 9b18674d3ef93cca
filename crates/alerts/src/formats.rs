//! The text of an announcement, in the form that each kind of channel takes.

use domain::{DestinationUrl, Email, Timestamp};
use identity::emails::OutgoingEmail;
use serde_json::json;
use tenant_config::channels::{Channel, ChannelKind};

use crate::Alert;

pub(crate) struct Announcement<'a> {
    event_type: &'static str,
    text: String,
    pub(crate) alert: Option<&'a Alert>,
}

impl<'a> Announcement<'a> {
    pub(crate) fn of(alert: &'a Alert, is_resolution: bool) -> Self {
        let (event_type, text) = match (is_resolution, &alert.command) {
            (true, _) => ("alert.resolved", format!("Resolved: {}", alert.message)),
            (false, Some(command)) => ("alert.raised", format!("{} On the command line: {command}", alert.message)),
            (false, None) => ("alert.raised", alert.message.clone()),
        };
        Self { event_type, text, alert: Some(alert) }
    }

    /// For operators, who hear of every account.
    pub(crate) fn naming_account(self) -> Self {
        let text = self.alert.map(|alert| format!("[{}] {}", alert.account_name, self.text));
        Self { text: text.unwrap_or(self.text), ..self }
    }

    pub(crate) fn test() -> Self {
        Self { event_type: "alert.test", text: "This is a test of an alert channel.".to_owned(), alert: None }
    }

    /// `footer` follows the text on lines of its own.
    pub(crate) fn as_email(&self, to: Email, footer: &str) -> OutgoingEmail {
        let text = &self.text;
        let subject = format!("Hookstead: {}", text.split_inclusive(". ").next().unwrap_or(text).trim());
        OutgoingEmail { to, subject, text: format!("{text}\n\n{footer}\n"), channel: None, link: None }
    }

    /// An account's names are in the text, and must not become links or mentions.
    pub(crate) fn as_body(&self, channel: &Channel, now: Timestamp) -> String {
        let body = match Format::of(channel) {
            Format::Slack => {
                let text = self.text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                json!({ "text": text, "mrkdwn": false })
            }
            Format::Discord => {
                let escaped =
                    self.text.chars().flat_map(|c| r"\*_~`|<>[]".contains(c).then_some('\\').into_iter().chain([c]));
                json!({ "content": String::from_iter(escaped), "allowed_mentions": { "parse": [] } })
            }
            Format::Webhook => json!({ "type": self.event_type, "timestamp": now, "data": self.alert }),
        };
        body.to_string()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Slack,
    Discord,
    Webhook,
}

impl Format {
    pub(crate) fn of(channel: &Channel) -> Self {
        Self::at(channel.settings.kind, channel.secrets.as_ref().and_then(|secrets| secrets.url.as_ref()))
    }

    /// Discord calls its URLs webhooks, so people paste them under either kind. An app's own route may have a path like
    /// Discord's, so a `webhook` channel must also be on Discord's host.
    fn at(kind: ChannelKind, url: Option<&DestinationUrl>) -> Self {
        let discord = url.map(DestinationUrl::as_url).filter(|url| is_discord_path(url.path()));
        let is_discords = |host: &str| {
            ["discord.com", "discordapp.com"].iter().any(|it| host == *it || host.ends_with(&format!(".{it}")))
        };
        match (kind, discord) {
            (ChannelKind::Slack, Some(_)) => Self::Discord,
            (ChannelKind::Slack, None) => Self::Slack,
            (_, Some(url)) if url.domain().is_some_and(is_discords) => Self::Discord,
            _ => Self::Webhook,
        }
    }
}

fn is_discord_path(path: &str) -> bool {
    let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    matches!(segments[..], ["api", .., "webhooks", id, _token] if id.bytes().all(|byte| byte.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_discord_url_is_recognised_under_either_kind() {
        use ChannelKind::{Slack, Webhook};
        for (kind, url, expected) in [
            (Slack, "https://discord.com/api/webhooks/12/token", Format::Discord),
            (Webhook, "https://discord.com/api/webhooks/12/token?thread_id=3", Format::Discord),
            (Webhook, "https://canary.discordapp.com/api/v10/webhooks/12/token/", Format::Discord),
            (Slack, "https://discord.com/api/webhooks/12/token/slack", Format::Slack),
            (Slack, "https://hooks.slack.com/services/T0/B0/token", Format::Slack),
            (Webhook, "https://notdiscord.com/api/webhooks/12/token", Format::Webhook),
        ] {
            assert_eq!(Format::at(kind, Some(&url.parse().unwrap())), expected, "{url}");
        }
    }
}
