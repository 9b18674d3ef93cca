use actix_web::{get, post};
use domain::{AccountId, Name, Secret, Timestamp};
use identity::{
    User,
    members::{self, Membership},
    passwords::Password,
    totp::{self, Enrolment},
    users,
};
use serde::{Deserialize, Serialize};
use tenant_config::audit::Act;
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use super::{password, retention_status};
use crate::{
    access::SignedIn,
    input::Body,
    reply::{Reply, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config
        .service(show)
        .service(change_password)
        .service(begin_totp)
        .service(confirm_totp)
        .service(renew_recovery_codes)
        .service(disable_totp);
}

#[derive(Serialize, ToSchema)]
struct Me {
    #[serde(flatten)]
    user: User,
    accounts: Vec<Membership>,
    deleted_accounts: Vec<DeletedAccount>,
    recovery_codes_left: i32,
}

#[derive(Serialize, ToSchema)]
struct DeletedAccount {
    id: AccountId,
    name: Name,
    /// Until then an operator can restore it.
    purge_at: Timestamp,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PasswordChange {
    password: Password,
    new_password: Password,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PasswordProof {
    password: Password,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TotpCode {
    code: Secret,
}

#[derive(Serialize, ToSchema)]
struct RecoveryCodes {
    /// Each stands in for the app once. Shown this once.
    recovery_codes: Vec<String>,
}

/// Show yourself and your accounts
#[utoipa::path(responses((status = 200, body = Me)))]
#[get("/v1/me")]
async fn show(me: SignedIn) -> Reply {
    let db = &mut *me.db().await?;
    let (mut accounts, mut deleted_accounts) = (Vec::new(), Vec::new());
    for (_, membership) in members::accounts_of(db, me.user.id).await? {
        match membership {
            open if me.user.may_open(&open) => accounts.push(open),
            Membership { id, name, deleted_at: Some(at), .. } if me.user.only_account.is_none_or(|only| only == id) => {
                deleted_accounts.push(DeletedAccount { id, name, purge_at: retention_status::purge_at(&me, at) });
            }
            _ => {}
        }
    }
    let recovery_codes_left = totp::recovery_codes_left(db, me.user.id).await?;
    ok(Me { user: me.user, accounts, deleted_accounts, recovery_codes_left })
}

/// Change your password
///
/// Your other sign-ins end.
#[utoipa::path(request_body = PasswordChange, responses((status = 204)))]
#[post("/v1/me/password")]
async fn change_password(me: SignedIn, Body(passwords): Body<PasswordChange>) -> Reply {
    let new = passwords.new_password.long_enough("new_password")?;
    password::confirm(&me, &me.user, passwords.password).await?;
    let hash = password::hash(&me, new).await?;
    let mut change = me.begin().await?.by_user(&me.user).await?;
    users::set_password(&mut change, &me.user, &hash, Some(me.session)).await?;
    change.no_content(Act::new("user.password_changed", me.user.id)).await
}

/// Begin to set up TOTP
///
/// It counts only once a code has confirmed it.
#[utoipa::path(request_body = PasswordProof, responses((status = 200, body = Enrolment)))]
#[post("/v1/me/totp")]
async fn begin_totp(me: SignedIn, Body(proof): Body<PasswordProof>) -> Reply {
    password::confirm(&me, &me.user, proof.password).await?;
    let mut change = me.begin().await?;
    let enrolment = totp::enrol(&mut change, me.installation(), &me.user).await?;
    change.ok(Act::new("user.totp_begun", me.user.id), &enrolment).await
}

/// Turn TOTP on
#[utoipa::path(request_body = TotpCode, responses((status = 200, body = RecoveryCodes)))]
#[post("/v1/me/totp/confirm")]
async fn confirm_totp(me: SignedIn, Body(TotpCode { code }): Body<TotpCode>) -> Reply {
    let mut change = me.begin().await?.by_user(&me.user).await?;
    let recovery_codes = totp::confirm(&mut change, me.installation(), me.user.id, &code).await?;
    change.ok(Act::new("user.totp_enabled", me.user.id), &RecoveryCodes { recovery_codes }).await
}

/// Make new recovery codes
///
/// Those that were left stop working.
#[utoipa::path(request_body = PasswordProof, responses((status = 200, body = RecoveryCodes)))]
#[post("/v1/me/totp/recovery-codes")]
async fn renew_recovery_codes(me: SignedIn, Body(proof): Body<PasswordProof>) -> Reply {
    password::confirm(&me, &me.user, proof.password).await?;
    let mut change = me.begin().await?.by_user(&me.user).await?;
    let recovery_codes = totp::renew_recovery_codes(&mut change, me.user.id).await?;
    change.ok(Act::new("user.recovery_codes_renewed", me.user.id), &RecoveryCodes { recovery_codes }).await
}

/// Turn TOTP off
#[utoipa::path(request_body = PasswordProof, responses((status = 204)))]
#[post("/v1/me/totp/disable")]
async fn disable_totp(me: SignedIn, Body(proof): Body<PasswordProof>) -> Reply {
    password::confirm(&me, &me.user, proof.password).await?;
    let mut change = me.begin().await?.by_user(&me.user).await?;
    totp::turn_off(&mut change, me.user.id).await?;
    change.no_content(Act::new("user.totp_disabled", me.user.id)).await
}
