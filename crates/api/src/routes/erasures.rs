use actix_web::post;
use bodies::search::Words;
use domain::Name;
use jobs::Job;
use retention_policy::{Erasure, Receipt};
use serde::Deserialize;
use serde_json::{Value, json};
use store::{
    job_deliveries,
    selection::{Selection, summary},
};
use tenant_config::audit::Act;
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use super::{
    jobs::{audited, request, start_and_reply, start_job},
    selections,
};
use crate::{
    access::Admin,
    input::Body,
    reply::{ApiError, Reply, Result},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(erase).service(reapply);
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewErasure {
    select: Selection,
    /// Also erases where a text is only part of a word, as `a@b.c` is of `data@b.c`.
    #[serde(default)]
    partial_words: bool,
    #[serde(default)]
    dry_run: bool,
    /// Why it is done, such as a ticket's number. The job and the audit log keep it.
    reference: Option<Name>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Reapplication {
    /// From the job of the earlier erasure.
    receipt: String,
    #[serde(default)]
    dry_run: bool,
}

pub(super) fn held() -> ApiError {
    ApiError::new(409, "legal_hold", "The account is under a legal hold, so nothing can be erased. Ask the operator.")
}

pub(super) fn checked(
    select: Selection,
    partial_words: bool,
    dry_run: bool,
    reference: Option<&Name>,
) -> Result<Erasure> {
    if select == Selection::default() {
        return Err(ApiError::invalid("select", "must say which events; to erase all, give an `until`"));
    }
    selections::must_run_forwards(&select)?;
    let search = select.search(&[]).zip(reference);
    if search.is_some_and(|(texts, reference)| texts.is_found_in(reference.as_str().as_bytes(), Words::Whole)) {
        return Err(ApiError::invalid("reference", "is kept, so it must not hold the text that is to be erased"));
    }
    Ok(Erasure { select, fingerprints: Vec::new(), partial_words, dry_run })
}

pub(super) fn summary_of(Erasure { select, fingerprints, partial_words, .. }: &Erasure) -> Value {
    let texts = (!fingerprints.is_empty()).then_some(fingerprints.len());
    let summary =
        summary::without_texts(summary::of(select, json!({"partial_words": partial_words, "texts_not_kept": texts})));
    match select.search(fingerprints) {
        Some(search) => summary::without_matches(summary, &search),
        None => summary,
    }
}

/// Erase events
///
/// Removes their bodies, paths, queries, headers, kept duplicates and receivers' replies, and cancels their pending
/// deliveries. A text is looked for as a whole word in all of these, in types and provider's ids, and in rejections.
/// Dedup keys stay. Keep the finished job: it says what was erased, and its `receipt` can erase that again after a restore.
/// One that selects by deliveries or attempts has no receipt, since those change.
#[utoipa::path(request_body = NewErasure, responses((status = 202, body = Job)))]
#[post("/v1/erasures")]
async fn erase(tenant: Admin, Body(new): Body<NewErasure>) -> Reply {
    let mut task = checked(new.select, new.partial_words, new.dry_run, new.reference.as_ref())?;
    if tenant.account.legal_hold && !task.dry_run {
        return Err(held());
    }
    let mut change = tenant.begin().await?;
    selections::check(&mut change, &tenant, &mut task.select).await?;
    // An erasure takes whole events, so a `webhook-id` only names one. Its own id still does so after a restore.
    if let Some(webhook_id) = task.select.webhook_id.take() {
        let event = job_deliveries::event_of(&mut change, tenant.scope, webhook_id).await?;
        task.select.event_ids.get_or_insert(vec![event]).retain(|id| *id == event);
    }
    let (request, key) = (request(&tenant, summary_of(&task), new.reference), tenant.bodies().key(tenant.scope)?);
    let receipt = Receipt::of(&task, request.reference.clone(), request.at).map(|receipt| receipt.seal(&key));
    start_and_reply(change, &tenant, &task, receipt, &request).await
}

/// Apply an erasure again, from its receipt
///
/// For after a restore. It looks only at what had arrived when the earlier erasure started, and doing it twice does no harm.
#[utoipa::path(request_body = Reapplication, responses((status = 202, body = Job)))]
#[post("/v1/erasures/reapply")]
async fn reapply(tenant: Admin, Body(Reapplication { receipt, dry_run }): Body<Reapplication>) -> Reply {
    let Receipt { erasure, reference, .. } = Receipt::open(&tenant.bodies().key(tenant.scope)?, &receipt)
        .ok_or_else(|| ApiError::invalid("receipt", "is not a whole receipt of this account"))?;
    if tenant.account.legal_hold && !dry_run {
        return Err(held());
    }
    let (mut change, task) = (tenant.begin().await?, Erasure { dry_run, ..erasure });
    let request = request(&tenant, summary_of(&task), reference);
    let job = start_job(&mut change, tenant.scope, &task, (!dry_run).then_some(receipt), &request).await?;
    let action = if dry_run { "erasure.previewed" } else { "erasure.reapplied" };
    change.accepted(Act::new(action, job.id).after(&audited(&job)), &job).await
}
