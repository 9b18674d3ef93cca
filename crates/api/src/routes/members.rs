use actix_web::{delete, get, patch};
use domain::{Page, Paging, UserId};
use serde::Deserialize;
use tenant_config::{
    api_keys::Role,
    audit::Act,
    people::members::{self, Member},
};
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use crate::{
    access::{Admin, Viewer},
    error::Reply,
    input::{Body, Id, Paged},
    routes::ok,
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(list).service(show).service(update).service(remove);
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct MemberChanges {
    role: Role,
}

/// List members
#[utoipa::path(params(Paging), responses((status = 200, body = Page<Member>)))]
#[get("/v1/members")]
async fn list(tenant: Viewer, Paged(paging): Paged) -> Reply {
    ok(members::list(&mut *tenant.db().await?, tenant.scope, paging).await?)
}

/// Show a member
#[utoipa::path(params(("id" = UserId, Path)), responses((status = 200, body = Member)))]
#[get("/v1/members/{id}")]
async fn show(tenant: Viewer, Id(id): Id<UserId>) -> Reply {
    ok(members::get(&mut *tenant.db().await?, tenant.scope, id).await?)
}

/// Change a member's role
#[utoipa::path(params(("id" = UserId, Path)), request_body = MemberChanges, responses((status = 200, body = Member)))]
#[patch("/v1/members/{id}")]
async fn update(tenant: Admin, Id(id): Id<UserId>, Body(changes): Body<MemberChanges>) -> Reply {
    let mut change = tenant.begin().await?;
    let changed = members::set_role(&mut change, tenant.scope, id, changes.role).await?;
    change.ok(Act::new("member.updated", id).changing(&changed), &changed.after).await
}

/// Remove a member
///
/// They are signed out everywhere.
#[utoipa::path(params(("id" = UserId, Path)), responses((status = 204)))]
#[delete("/v1/members/{id}")]
async fn remove(tenant: Admin, Id(id): Id<UserId>) -> Reply {
    let mut change = tenant.begin().await?;
    let member = members::remove(&mut change, tenant.scope, id).await?;
    change.no_content(Act::new("member.removed", id).before(&member)).await
}
