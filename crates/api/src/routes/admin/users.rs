use actix_web::{delete, get, patch, post};
use domain::{Page, Paging, Timestamp, UserId};
use identity::{
    User,
    links::{IssuedLink, Link},
    members, throttles,
    users::{self, UserChanges, UserFilter},
};
use serde::Serialize;
use sqlx::PgConnection;
use tenant_config::audit::Act;
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use crate::{
    access::Operator,
    input::{Body, Id, Listing, Query},
    reply::{Reply, Result, ok},
    routes::members::{Removal, revocations},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(list).service(show).service(update).service(remove).service(reset_password).service(unlock);
}

#[derive(Serialize, ToSchema)]
struct UserWithLockout {
    #[serde(flatten)]
    user: User,
    /// Set while their sign-ins are refused after too many failures, from everywhere or from some address.
    locked_until: Option<Timestamp>,
}

async fn with_lockout(db: &mut PgConnection, operator: &Operator, user: User) -> Result<UserWithLockout> {
    Ok(UserWithLockout { locked_until: throttles::locked_until(db, &user, operator.now()).await?, user })
}

/// List or search users
#[utoipa::path(params(UserFilter, Paging), responses((status = 200, body = Page<UserWithLockout>)))]
#[get("/v1/admin/users")]
async fn list(operator: Operator, Listing(filter, paging): Listing<UserFilter>) -> Reply {
    let db = &mut *operator.db().await?;
    let (Page { data: users, next_cursor }, mut data) = (users::list(db, &filter, paging).await?, Vec::new());
    for user in users {
        data.push(with_lockout(db, &operator, user).await?);
    }
    ok(Page { data, next_cursor })
}

/// Show a user
#[utoipa::path(params(("id" = UserId, Path)), responses((status = 200, body = UserWithLockout)))]
#[get("/v1/admin/users/{id}")]
async fn show(operator: Operator, Id(id): Id<UserId>) -> Reply {
    let db = &mut *operator.db().await?;
    let user = users::get(db, id).await?;
    ok(with_lockout(db, &operator, user).await?)
}

/// Change a user
#[utoipa::path(params(("id" = UserId, Path)), request_body = UserChanges, responses((status = 200, body = User)))]
#[patch("/v1/admin/users/{id}")]
async fn update(operator: Operator, Id(id): Id<UserId>, Body(changes): Body<UserChanges>) -> Reply {
    let mut change = operator.begin().await?.concerning_user(id).await?;
    let changed = users::update(&mut change, id, changes).await?;
    change.ok(Act::new("user.updated", id).changing(&changed), &changed.after).await
}

/// Delete a user
///
/// Not the last operator, nor an account's last admin. The API keys that they made in their accounts are revoked.
#[utoipa::path(params(("id" = UserId, Path), Removal), responses((status = 204)))]
#[delete("/v1/admin/users/{id}")]
async fn remove(operator: Operator, Id(id): Id<UserId>, Query(removal): Query<Removal>) -> Reply {
    let mut change = operator.begin().await?.concerning_user(id).await?;
    for (scope, _) in members::accounts_of(&mut change, id).await? {
        let (_, revoked) = members::remove(&mut change, scope, id, removal.keep_keys).await?;
        change.also_record(scope, revocations(&revoked)).await?;
    }
    let user = users::delete(&mut change, id).await?;
    change.no_content(Act::new("user.deleted", id).before(&user)).await
}

/// Make a link that resets a user's password
#[utoipa::path(params(("id" = UserId, Path)), responses((status = 201, body = IssuedLink)))]
#[post("/v1/admin/users/{id}/password-reset")]
async fn reset_password(operator: Operator, Id(id): Id<UserId>) -> Reply {
    let mut change = operator.begin().await?.concerning_user(id).await?;
    let link = Link::resetting(id, users::get(&mut change, id).await?.email);
    let (_, issued) = link.issue(&mut change, operator.installation(), operator.credential.id()).await?;
    change.created(Act::new("user.password_reset_requested", id), &issued).await
}

/// Lift a user's lockout
#[utoipa::path(params(("id" = UserId, Path)), responses((status = 200, body = UserWithLockout)))]
#[post("/v1/admin/users/{id}/unlock")]
async fn unlock(operator: Operator, Id(id): Id<UserId>) -> Reply {
    let mut change = operator.begin().await?.concerning_user(id).await?;
    let user = users::get(&mut change, id).await?;
    throttles::unlock(&mut change, &user).await?;
    change.ok(Act::new("user.unlocked", id), &UserWithLockout { user, locked_until: None }).await
}
