//! Checks the selection of a list, an export or a job.

use std::collections::HashSet;

use domain::Moment;
use identity::Role;
use sqlx::PgConnection;
use store::{deliveries::Criteria, events, job_deliveries, selection::Selection};
use tenant_config::endpoints;

use crate::{
    access::Caller,
    reply::{ApiError, Result},
};

const MOST_EVENT_IDS: usize = 10_000;

/// Checks what needs no account.
pub(super) fn must_make_sense(selection: &Selection) -> Result<()> {
    if selection.unrouted && (selection.delivery_status.is_some() || !selection.criteria().is_empty()) {
        return Err(ApiError::invalid(
            "unrouted",
            "selects events with no delivery, so say nothing else of deliveries",
        ));
    }
    if let Some(reason) = selection.delivery_reason.filter(|it| selection.delivery_status != Some(it.status())) {
        return Err(ApiError::invalid("delivery_reason", format!("needs the `delivery_status` {}", reason.status())));
    }
    Ok(())
}

/// A job over times that are the wrong way round would report that all is well.
pub(super) fn must_run_forwards(selection: &Selection) -> Result<()> {
    let is_reversed =
        |since: Option<Moment>, until: Option<Moment>| since.zip(until).is_some_and(|(since, until)| until.0 < since.0);
    if is_reversed(selection.since, selection.until) {
        return Err(ApiError::invalid("select.until", "must not be before `since`"));
    }
    if is_reversed(selection.attempted_since, selection.attempted_until) {
        return Err(ApiError::invalid("select.attempted_until", "must not be before `attempted_since`"));
    }
    Ok(())
}

/// Each id in a selection must be the account's own, and a search needs the developer role, since it reveals what bodies
/// hold. Among `event_ids`, a `webhook-id` that a replay made is replaced by its event's id.
pub(super) async fn check<const ROLE: u8>(
    db: &mut PgConnection,
    tenant: &Caller<ROLE>,
    selection: &mut Selection,
) -> Result<()> {
    if selection.has_text() {
        tenant.must_have(Role::Developer)?;
    }
    must_make_sense(selection)?;
    if let Some(endpoint) = selection.endpoint_id {
        endpoints::must_have_existed(db, tenant.scope, endpoint).await?;
    }
    check_criteria(db, tenant, selection.criteria()).await?;
    let Some(ids) = &mut selection.event_ids else { return Ok(()) };
    if !(1..=MOST_EVENT_IDS).contains(&ids.len()) {
        return Err(ApiError::invalid("select.event_ids", format!("must have 1 to {MOST_EVENT_IDS} ids")));
    }
    let known: HashSet<_> = events::existing(db, tenant.scope, ids).await?.into_iter().collect();
    let others: Vec<_> = ids.iter().copied().filter(|id| !known.contains(id)).collect();
    let renamed = job_deliveries::renamed(db, tenant.scope, &others).await?;
    for id in ids.iter_mut().filter(|id| !known.contains(id)) {
        let unknown = || ApiError::new(404, "not_found", format!("There is no such event: {id}."));
        *id = renamed.get(id).ok_or_else(unknown)?.event_id;
    }
    Ok(())
}

pub(super) async fn check_criteria<const ROLE: u8>(
    db: &mut PgConnection,
    tenant: &Caller<ROLE>,
    criteria: Criteria,
) -> Result<()> {
    if let Some(job) = criteria.job_id {
        jobs::find(db, tenant.scope, job).await?.ok_or(ApiError::not_found("job"))?;
    }
    if let Some(id) = criteria.webhook_id {
        let event = job_deliveries::event_of(db, tenant.scope, id).await?;
        events::exists(db, tenant.scope, event).await?.then_some(()).ok_or(ApiError::not_found("event"))?;
    }
    Ok(())
}
