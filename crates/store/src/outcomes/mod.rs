//! Records what became of attempts.
//!
//! The statement share-locks each lane and checks its term, so a holder that has been replaced changes nothing. It
//! moves a delivery on only if that still has the generation that was read, so a cancel or a manual retry wins.

use std::collections::{HashMap, HashSet};

use bodies::Bodies;
use domain::Timestamp;
use sqlx::{Connection, PgConnection};
use uuid::Uuid;

use crate::{
    alerts::{self, AlertKind, Occurrence},
    attempts::{Attempt, AttemptError},
    column,
    deliveries::{Reason, Status},
    distribution::sole_account,
    lanes::{LaneLease, rounds::Due},
    queue::Trigger,
};

pub struct Outcome {
    pub lease: LaneLease,
    pub delivery: Due,
    /// `None` when nothing could be sent.
    pub attempt: Option<Attempt>,
    pub next: Next,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Delivered,
    TryAgain {
        at: Timestamp,
        retries_used: i32,
    },
    /// Its script failed. It waits until its destination is changed, and spends no retry.
    Held,
    Ended(Reason),
}

impl Next {
    fn status(self) -> Status {
        match self {
            Self::Delivered => Status::Delivered,
            Self::TryAgain { .. } | Self::Held => Status::Pending,
            Self::Ended(reason) => reason.status(),
        }
    }

    fn reason(self) -> Option<Reason> {
        if let Self::Ended(reason) = self { Some(reason) } else { None }
    }

    fn alert(self) -> Option<AlertKind> {
        match self {
            Self::Held => Some(AlertKind::TransformFailing),
            _ => (self.status() == Status::Failed).then_some(AlertKind::DeliveryFailed),
        }
    }

    pub fn due_at(self) -> Option<Timestamp> {
        if let Self::TryAgain { at, .. } = self { Some(at) } else { None }
    }

    fn retries_used(self) -> Option<i32> {
        if let Self::TryAgain { retries_used, .. } = self { Some(retries_used) } else { None }
    }
}

/// How an attempt is stored.
#[derive(Default)]
struct Form<'a> {
    plain_reply: Option<&'a [u8]>,
    sealed_reply: Option<Vec<u8>>,
    /// Whether its delivery's row holds it. That is for a first attempt that succeeds, which nearly every attempt is.
    is_folded: bool,
}

impl Outcome {
    pub fn raises_alert(&self) -> bool {
        self.next.alert().is_some()
    }

    fn form(&self, bodies: &Bodies) -> database::Result<Form<'_>> {
        let (Self { delivery, next, .. }, Some(attempt)) = (self, &self.attempt) else { return Ok(Form::default()) };
        let Some(key) = bodies.key_for_writing(self.lease.scope)? else {
            return Ok(Form { plain_reply: attempt.response_body.as_deref(), ..Form::default() });
        };
        let is_first = attempt.number == 1 && attempt.trigger == Trigger::First && delivery.generation == 0;
        Ok(Form {
            plain_reply: None,
            sealed_reply: attempt.sealed(&key, delivery.id),
            is_folded: is_first
                && *next == Next::Delivered
                && attempt.error.is_none()
                && attempt.error_detail.is_none(),
        })
    }
}

pub async fn record(
    db: &mut PgConnection,
    bodies: &Bodies,
    outcomes: &[&Outcome],
    now: Timestamp,
) -> database::Result<()> {
    if !outcomes.iter().any(|outcome| outcome.raises_alert()) {
        return write(db, bodies, outcomes, now).await.map(drop);
    }
    let mut tx = db.begin().await?;
    let (moved, mut counts) = (write(&mut tx, bodies, outcomes, now).await?, HashMap::new());
    for Outcome { lease, next, .. } in outcomes.iter().filter(|it| moved.contains(&it.delivery.id.uuid())) {
        *counts.entry((next.alert(), lease.scope, lease.destination_id.uuid())).or_default() += 1;
    }
    for kind in [AlertKind::DeliveryFailed, AlertKind::TransformFailing] {
        let of_kind = counts.iter().filter(|((alert, ..), _)| *alert == Some(kind));
        let occurrences: Vec<_> =
            of_kind.map(|(&(_, scope, subject), &count)| Occurrence { scope, subject, count }).collect();
        alerts::raise_or_add(&mut tx, kind, &occurrences, now).await?;
    }
    Ok(tx.commit().await?)
}

async fn write(
    db: &mut PgConnection,
    bodies: &Bodies,
    outcomes: &[&Outcome],
    now: Timestamp,
) -> database::Result<HashSet<Uuid>> {
    let forms = outcomes.iter().map(|outcome| outcome.form(bodies)).collect::<database::Result<Vec<_>>>()?;
    let attempts = column(outcomes, |outcome| outcome.attempt.as_ref());
    let moved = sqlx::query_file_scalar!(
        "src/outcomes/record.sql",
        &column(outcomes, |outcome| outcome.lease.destination_id.uuid()),
        &column(outcomes, |outcome| outcome.lease.scope.uuid()),
        &column(outcomes, |outcome| outcome.lease.term),
        &column(outcomes, |outcome| outcome.delivery.id.uuid()),
        &column(outcomes, |outcome| outcome.delivery.generation),
        column(outcomes, |outcome| outcome.next.status().as_str()) as _,
        column(outcomes, |outcome| outcome.next.reason().map(Reason::as_str)) as _,
        column(outcomes, |outcome| outcome.next.due_at()) as _,
        column(outcomes, |outcome| outcome.next.retries_used()) as _,
        column(&attempts, |&attempt| Some(attempt?.number)) as _,
        column(&attempts, |&attempt| Some(attempt?.trigger.as_str())) as _,
        column(&attempts, |&attempt| Some(attempt?.started_at)) as _,
        column(&attempts, |&attempt| Some(attempt?.duration_ms)) as _,
        column(&attempts, |&attempt| attempt?.response_status) as _,
        column(&attempts, |&attempt| attempt?.error.map(AttemptError::as_str)) as _,
        column(&forms, |form| form.plain_reply) as _,
        column(&forms, |form| form.sealed_reply.as_deref()) as _,
        column(&attempts, |&attempt| attempt?.error_detail.as_deref()) as _,
        sole_account(outcomes, |outcome| outcome.lease.scope),
        now,
        &column(&forms, |form| form.is_folded),
    );
    Ok(moved.fetch_all(db).await?.into_iter().collect())
}
