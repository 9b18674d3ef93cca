use std::time::Duration;

use actix_web::{HttpResponse, delete, get, patch, post};
use domain::{AccountId, AccountScope, ChannelId, Page, Paging, Secret};
use identity::{Role, throttles::Throttle};
use serde::{Deserialize, Serialize};
use tenant_config::{
    Changed, Tenant,
    audit::Act,
    channels::{self, Channel, ChannelChanges, ChannelKind, NewChannel},
};
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use super::destinations::refuse_if_blocked;
use crate::{
    access::{Developer, Viewer},
    call::Call,
    change::Change,
    input::{Body, Id, Paged},
    reply::{ApiError, Reply, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(create).service(list).service(show).service(update).service(remove).service(send_test);
}

#[derive(Serialize, ToSchema)]
pub(super) struct ChannelWithSecret {
    #[serde(flatten)]
    channel: Channel,
    /// Verifies a `webhook` channel's `webhook-signature`. Shown this once.
    secret: Option<Secret>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ChannelTest {
    /// Tries once at once, and answers 409 `channel_failed` with the cause if the message does not arrive.
    #[serde(default)]
    wait: bool,
}

fn as_seen_by(role: Role, channel: Channel) -> Channel {
    if role < Role::Developer { channel.without_reply() } else { channel }
}

/// The changes to channels, which are the same for an account's and for the operators' own.
pub(super) struct Channels<'a> {
    pub(super) call: &'a Call,
    pub(super) scope: AccountScope,
}

impl Channels<'_> {
    /// What operators do to their own channels belongs in no account's audit log.
    fn audited_in(&self) -> Option<AccountScope> {
        Some(self.scope).filter(|scope| scope.account_id() != AccountId::OPERATORS)
    }

    fn config(&self) -> Tenant<'_> {
        self.call.installation().tenant(self.scope)
    }

    pub(super) async fn create(&self, new: NewChannel) -> Reply {
        refuse_if_blocked(self.call, new.0.url.as_ref().map(|url| ("url", url.as_url()))).await?;
        let mut change = Change::begin(self.call, self.audited_in()).await?;
        let channel = channels::create(&mut change, self.config(), new).await?;
        let secret =
            channel.secrets.clone().filter(|_| channel.settings.kind == ChannelKind::Webhook).map(|it| it.signing);
        let act = Act::new("alert_channel.created", channel.id).after(&channel);
        change.created(act, &ChannelWithSecret { channel, secret }).await
    }

    pub(super) async fn update(&self, id: ChannelId, changes: ChannelChanges) -> Reply {
        refuse_if_blocked(self.call, changes.url.as_ref().map(|url| ("url", url.as_url()))).await?;
        let mut change = Change::begin(self.call, self.audited_in()).await?;
        let Changed { before, after } = channels::update(&mut change, self.config(), id, changes).await?;
        let logged = Changed { before: before.without_reply(), after: after.clone().without_reply() };
        change.ok(Act::new("alert_channel.updated", id).changing(&logged), &after).await
    }

    pub(super) async fn remove(&self, id: ChannelId) -> Reply {
        let mut change = Change::begin(self.call, self.audited_in()).await?;
        let channel = channels::delete(&mut change, self.config(), id).await?;
        change.no_content(Act::new("alert_channel.deleted", id).before(&channel.without_reply())).await
    }

    pub(super) async fn test(&self, id: ChannelId, ChannelTest { wait }: ChannelTest) -> Reply {
        let (&Self { call, scope }, act) = (self, Act::new("alert_channel.tested", id));
        // The commit comes before the outcome, so a stored reply could call a failed test a success.
        let mut change = match wait {
            true => Change::begin_without_idempotency(call, self.audited_in()).await?,
            false => Change::begin(call, self.audited_in()).await?,
        };
        let channel = channels::get(&mut change, self.config(), id).await?;
        let throttle = Throttle::test_messages(scope, id);
        let mut change = change.throttled(throttle, "Too many test messages were sent. Try again later.").await?;
        if !wait {
            alerts::queue_test(&mut change, self.config(), &channel).await?;
            return change.no_content(act).await;
        }
        let busy = || ApiError::rate_limited("Too many test messages are under way.", Duration::from_secs(1));
        let _slot = call.api.outbound_slots.try_take(scope.account_id(), id.uuid(), 1).ok_or_else(busy)?;
        change.no_content(act).await?;
        let parts = &call.api.parts;
        match alerts::send_test(&parts.database, call.installation(), &parts.client, scope, &channel).await? {
            Some(error) => {
                Err(ApiError::new(409, "channel_failed", format!("The test message did not arrive: {error}")))
            }
            None => Ok(HttpResponse::NoContent().finish()),
        }
    }
}

fn channels_of(tenant: &Developer) -> Channels<'_> {
    Channels { call: tenant, scope: tenant.scope }
}

/// Create an alert channel
#[utoipa::path(request_body = NewChannel, responses((status = 201, body = ChannelWithSecret)))]
#[post("/v1/alert-channels")]
async fn create(tenant: Developer, Body(new): Body<NewChannel>) -> Reply {
    channels_of(&tenant).create(new).await
}

/// List alert channels
#[utoipa::path(params(Paging), responses((status = 200, body = Page<Channel>)))]
#[get("/v1/alert-channels")]
async fn list(tenant: Viewer, Paged(paging): Paged) -> Reply {
    let page = channels::list(&mut *tenant.db().await?, tenant.config(), paging).await?;
    ok(page.map(|channel| as_seen_by(tenant.role, channel)))
}

/// Show an alert channel
#[utoipa::path(params(("id" = ChannelId, Path)), responses((status = 200, body = Channel)))]
#[get("/v1/alert-channels/{id}")]
async fn show(tenant: Viewer, Id(id): Id<ChannelId>) -> Reply {
    ok(as_seen_by(tenant.role, channels::get(&mut *tenant.db().await?, tenant.config(), id).await?))
}

/// Change an alert channel
#[utoipa::path(params(("id" = ChannelId, Path)), request_body = ChannelChanges, responses((status = 200, body = Channel)))]
#[patch("/v1/alert-channels/{id}")]
async fn update(tenant: Developer, Id(id): Id<ChannelId>, Body(changes): Body<ChannelChanges>) -> Reply {
    channels_of(&tenant).update(id, changes).await
}

/// Delete an alert channel
#[utoipa::path(params(("id" = ChannelId, Path)), responses((status = 204)))]
#[delete("/v1/alert-channels/{id}")]
async fn remove(tenant: Developer, Id(id): Id<ChannelId>) -> Reply {
    channels_of(&tenant).remove(id).await
}

/// Send a test message
///
/// With `wait`, a 204 says that it arrived. Without, it is queued like an alert, and the channel's `last_error` says if it
/// fails.
#[utoipa::path(params(("id" = ChannelId, Path)), request_body = Option<ChannelTest>, responses((status = 204)))]
#[post("/v1/alert-channels/{id}/test")]
async fn send_test(tenant: Developer, Id(id): Id<ChannelId>, Body(test): Body<ChannelTest>) -> Reply {
    channels_of(&tenant).test(id, test).await
}
