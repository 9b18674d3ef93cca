//! What is about to remove an account's data, while it can still be undone.

use domain::{AccountScope, PlanName, Span, Timestamp};
use retention_policy::Policy;
use serde::Serialize;
use sqlx::PgConnection;
use tenant_config::{accounts::Account, billing, limits::Window};
use utoipa::ToSchema;

use crate::{call::Call, reply::Result};

#[derive(Serialize, ToSchema)]
pub(super) struct RetentionStatus {
    /// Set while a shorter window has not taken effect.
    shortening: Option<Shortening>,
    /// Set if the account is deleted. Until then an operator can restore it.
    purge_at: Option<Timestamp>,
}

#[derive(Serialize, ToSchema)]
struct Shortening {
    /// The longer window, which still holds.
    event_retention: Span,
    dedup_retention: Window,
    applies_at: Timestamp,
    /// The plan that it left, if a move caused this.
    former_plan: Option<PlanName>,
}

pub(super) fn purge_at(call: &Call, deleted_at: Timestamp) -> Timestamp {
    deleted_at + call.installation().graces.retention
}

pub(super) async fn of(
    db: &mut PgConnection,
    call: &Call,
    scope: AccountScope,
    account: &Account,
) -> Result<RetentionStatus> {
    let (graces, mut shortening) = (call.installation().graces, None);
    if let Some(former) = Policy::of(account, graces).pending_shortening(call.now()) {
        shortening = Some(Shortening {
            event_retention: former.event_retention,
            dedup_retention: former.dedup_retention,
            applies_at: former.replaced_at + graces.retention,
            former_plan: billing::plan_left_at(db, scope, former.replaced_at).await?,
        });
    }
    Ok(RetentionStatus { shortening, purge_at: account.deleted_at.map(|at| purge_at(call, at)) })
}
