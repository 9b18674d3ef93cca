//! The operators' own alert channels, which get the alerts of every account.

use actix_web::{delete, get, patch, post};
use domain::{AccountId, ChannelId, Page, Paging};
use tenant_config::{
    Tenant, accounts,
    channels::{self, Channel, ChannelChanges, NewChannel},
};
use utoipa_actix_web::service_config::ServiceConfig;

use crate::{
    access::Operator,
    input::{Body, Id, Paged},
    reply::{Reply, ok},
    routes::alert_channels::{ChannelTest, ChannelWithSecret, Channels},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(create).service(list).service(show).service(update).service(remove).service(send_test);
}

fn channels_of(operator: &Operator) -> Channels<'_> {
    Channels { call: operator, scope: config_of(operator).scope }
}

fn config_of(operator: &Operator) -> Tenant<'_> {
    operator.installation().tenant(operator.system().scope_of(AccountId::OPERATORS))
}

/// Create an on-call channel
///
/// It gets every account's alerts of its kinds, each with the account's name.
#[utoipa::path(request_body = NewChannel, responses((status = 201, body = ChannelWithSecret)))]
#[post("/v1/admin/alert-channels")]
async fn create(operator: Operator, Body(new): Body<NewChannel>) -> Reply {
    accounts::create_for_operators(&mut *operator.db().await?, operator.system(), operator.now()).await?;
    channels_of(&operator).create(new).await
}

/// List on-call channels
#[utoipa::path(params(Paging), responses((status = 200, body = Page<Channel>)))]
#[get("/v1/admin/alert-channels")]
async fn list(operator: Operator, Paged(paging): Paged) -> Reply {
    ok(channels::list(&mut *operator.db().await?, config_of(&operator), paging).await?)
}

/// Show an on-call channel
#[utoipa::path(params(("id" = ChannelId, Path)), responses((status = 200, body = Channel)))]
#[get("/v1/admin/alert-channels/{id}")]
async fn show(operator: Operator, Id(id): Id<ChannelId>) -> Reply {
    ok(channels::get(&mut *operator.db().await?, config_of(&operator), id).await?)
}

/// Change an on-call channel
#[utoipa::path(params(("id" = ChannelId, Path)), request_body = ChannelChanges, responses((status = 200, body = Channel)))]
#[patch("/v1/admin/alert-channels/{id}")]
async fn update(operator: Operator, Id(id): Id<ChannelId>, Body(changes): Body<ChannelChanges>) -> Reply {
    channels_of(&operator).update(id, changes).await
}

/// Delete an on-call channel
#[utoipa::path(params(("id" = ChannelId, Path)), responses((status = 204)))]
#[delete("/v1/admin/alert-channels/{id}")]
async fn remove(operator: Operator, Id(id): Id<ChannelId>) -> Reply {
    channels_of(&operator).remove(id).await
}

/// Send a test message to an on-call channel
#[utoipa::path(params(("id" = ChannelId, Path)), request_body = Option<ChannelTest>, responses((status = 204)))]
#[post("/v1/admin/alert-channels/{id}/test")]
async fn send_test(operator: Operator, Id(id): Id<ChannelId>, Body(test): Body<ChannelTest>) -> Reply {
    channels_of(&operator).test(id, test).await
}
