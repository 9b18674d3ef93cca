use actix_web::{delete, get, patch, post};
use domain::{ChannelId, Page, Paging, Secret};
use serde::Serialize;
use tenant_config::{
    audit::Act,
    channels::{self, Channel, ChannelChanges, ChannelKind, NewChannel},
    people::throttles::Throttle,
};
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use super::destinations::refuse_if_blocked;
use crate::{
    access::{Developer, Viewer},
    error::Reply,
    input::{Body, Id, Paged},
    routes::ok,
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(create).service(list).service(show).service(update).service(remove).service(send_test);
}

#[derive(Serialize, ToSchema)]
struct ChannelWithSecret {
    #[serde(flatten)]
    channel: Channel,
    /// Verifies a `webhook` channel's `webhook-signature`. Shown this once.
    secret: Option<Secret>,
}

/// Create an alert channel
#[utoipa::path(request_body = NewChannel, responses((status = 201, body = ChannelWithSecret)))]
#[post("/v1/alert-channels")]
async fn create(tenant: Developer, Body(new): Body<NewChannel>) -> Reply {
    refuse_if_blocked(&tenant, new.0.url.as_ref().map(|url| ("url", url))).await?;
    let mut change = tenant.begin().await?;
    let channel = channels::create(&mut change, tenant.installation(), tenant.scope, new).await?;
    let secret = (channel.settings.kind == ChannelKind::Webhook).then(|| channel.secrets.signing.clone());
    change
        .created(Act::new("alert_channel.created", channel.id).after(&channel), &ChannelWithSecret { channel, secret })
        .await
}

/// List alert channels
#[utoipa::path(params(Paging), responses((status = 200, body = Page<Channel>)))]
#[get("/v1/alert-channels")]
async fn list(tenant: Viewer, Paged(paging): Paged) -> Reply {
    ok(channels::list(&mut *tenant.db().await?, tenant.installation(), tenant.scope, paging).await?)
}

/// Show an alert channel
#[utoipa::path(params(("id" = ChannelId, Path)), responses((status = 200, body = Channel)))]
#[get("/v1/alert-channels/{id}")]
async fn show(tenant: Viewer, Id(id): Id<ChannelId>) -> Reply {
    ok(channels::get(&mut *tenant.db().await?, tenant.installation(), tenant.scope, id).await?)
}

/// Change an alert channel
#[utoipa::path(params(("id" = ChannelId, Path)), request_body = ChannelChanges, responses((status = 200, body = Channel)))]
#[patch("/v1/alert-channels/{id}")]
async fn update(tenant: Developer, Id(id): Id<ChannelId>, Body(changes): Body<ChannelChanges>) -> Reply {
    refuse_if_blocked(&tenant, changes.url.as_ref().map(|url| ("url", url))).await?;
    let mut change = tenant.begin().await?;
    let changed = channels::update(&mut change, tenant.installation(), tenant.scope, id, changes).await?;
    change.ok(Act::new("alert_channel.updated", id).changing(&changed), &changed.after).await
}

/// Delete an alert channel
#[utoipa::path(params(("id" = ChannelId, Path)), responses((status = 204)))]
#[delete("/v1/alert-channels/{id}")]
async fn remove(tenant: Developer, Id(id): Id<ChannelId>) -> Reply {
    let mut change = tenant.begin().await?;
    let channel = channels::delete(&mut change, tenant.installation(), tenant.scope, id).await?;
    change.no_content(Act::new("alert_channel.deleted", id).before(&channel)).await
}

/// Send a test message
///
/// It goes the way that an alert does. The channel's `last_error` says if it fails.
#[utoipa::path(params(("id" = ChannelId, Path)), responses((status = 204)))]
#[post("/v1/alert-channels/{id}/test")]
async fn send_test(tenant: Developer, Id(id): Id<ChannelId>) -> Reply {
    let mut change = tenant.begin().await?;
    let channel = channels::get(&mut change, tenant.installation(), tenant.scope, id).await?;
    let throttle = Throttle::test_messages(tenant.scope, id);
    let mut change = change.throttled(throttle, "Too many test messages were sent. Try again later.").await?;
    alerts::queue_test(&mut change, tenant.installation(), tenant.scope, &channel).await?;
    change.no_content(Act::new("alert_channel.tested", id)).await
}
