//! Decides who is told of each alert, and queues a message or an email for them.

use domain::{AccountId, Paging, SystemScope};
use identity::{
    emails::{self, ForChannel, OutgoingEmail},
    members,
};
use sqlx::{Connection, PgConnection};
use store::{
    alert_messages::{self, Unannounced},
    alerts::{self, AlertKind, Wanted},
};
use tenant_config::{
    ConfigError, Installation, Tenant, accounts,
    channels::{self, Channel},
};

use crate::{Alert, formats::Announcement};

const MOST_ADMINS_MAILED: i64 = 20;

/// An alert is marked as announced in the commit that queues its messages, so each is queued once.
pub(crate) async fn run_once(
    db: &mut PgConnection,
    system: SystemScope,
    installation: &Installation,
) -> database::Result<()> {
    let mut tx = db.begin().await?;
    alert_messages::unmute(&mut tx, system, installation.clock.now()).await?;
    for news in alert_messages::take_unannounced(&mut tx, system).await? {
        announce(&mut tx, system, installation, news).await?;
    }
    Ok(tx.commit().await?)
}

async fn announce(
    db: &mut PgConnection,
    system: SystemScope,
    installation: &Installation,
    news: Unannounced,
) -> database::Result<()> {
    let (scope, wanted) = (news.scope, Wanted { id: Some(news.id), ..Wanted::default() });
    let Some(row) = alerts::list(db, scope, wanted, Paging::default()).await?.data.pop() else { return Ok(()) };
    let (subject, alert) = (row.subject, Alert::from(row));
    let announcement = Announcement::of(&alert, news.is_resolution);

    let open = Wanted { kind: Some(AlertKind::ChannelFailing), is_open: Some(true), ..Wanted::default() };
    let failing = alerts::list(db, scope, open, Paging::default()).await?.data;
    let channels = channels::all(db, installation.tenant(scope)).await?;
    let is_working = |id| id != subject && failing.iter().all(|failure| failure.subject != id);
    let working: Vec<_> = channels.iter().filter(|channel| is_working(channel.id.uuid())).collect();

    for channel in recipients(alert.kind, &channels, &working) {
        queue(db, installation.tenant(scope), channel, &announcement).await?;
    }
    let warns_of_loss = !matches!(alert.kind, AlertKind::QuotaNear | AlertKind::QuotaPassed);
    if working.is_empty() && warns_of_loss && installation.sends_mail {
        mail_admins(db, installation.tenant(scope), &announcement).await?;
    }
    let (operators, announcement) =
        (installation.tenant(system.scope_of(AccountId::OPERATORS)), announcement.naming_account());
    if scope != operators.scope {
        for on_call in channels::all(db, operators).await?.iter().filter(|channel| channel.wants(alert.kind)) {
            queue(db, operators, on_call, &announcement).await?;
        }
    }
    Ok(())
}

/// A failing channel is still sent its alerts, since that is how it is found to work again. An alert about a failing
/// channel goes to the working channels that want it, or to all working ones if none does.
fn recipients<'a>(kind: AlertKind, all: &'a [Channel], working: &[&'a Channel]) -> Vec<&'a Channel> {
    let wants_it = |channel: &&Channel| channel.wants(kind);
    match kind {
        AlertKind::ChannelFailing if working.iter().any(wants_it) => working.iter().copied().filter(wants_it).collect(),
        AlertKind::ChannelFailing => working.to_vec(),
        _ => all.iter().filter(wants_it).collect(),
    }
}

async fn mail_admins(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    announcement: &Announcement<'_>,
) -> database::Result<()> {
    let name = match accounts::get(db, tenant.scope).await {
        Ok(account) if account.deleted_at.is_some() => return Ok(()),
        Ok(account) => account.name.to_string(),
        Err(ConfigError::Storage(error)) if !matches!(error, database::Error::Corrupt(_)) => return Err(error),
        // One account's damaged row must not hold back the alerts of the others.
        Err(_) => tenant.scope.account_id().to_string(),
    };
    let footer = format!(
        "You get this as an admin of \"{name}\", because the account has no other alert channel that works.\n{}",
        tenant.installation.public_url,
    );
    for admin in members::admins_addresses(db, tenant.scope, MOST_ADMINS_MAILED).await? {
        emails::queue(db, tenant.installation, &announcement.as_email(admin, &footer)).await?;
    }
    Ok(())
}

pub(crate) async fn queue(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    channel: &Channel,
    announcement: &Announcement<'_>,
) -> database::Result<()> {
    // A message about a failing channel raises no alert, or two unreliable channels could report each other for ever.
    let raises_alert = announcement.alert.is_none_or(|alert| alert.kind != AlertKind::ChannelFailing);
    if let Some(to) = channel.settings.email.clone() {
        let channel = Some(ForChannel::new(tenant.scope, channel.id, raises_alert));
        emails::queue(
            db,
            tenant.installation,
            &OutgoingEmail { channel, ..announcement.as_email(to, &tenant.installation.public_url) },
        )
        .await?;
        return Ok(());
    }
    let now = tenant.now();
    Ok(alert_messages::queue_message(
        db,
        tenant.scope,
        channel.id,
        &announcement.as_body(channel, now),
        raises_alert,
        now,
    )
    .await?)
}
