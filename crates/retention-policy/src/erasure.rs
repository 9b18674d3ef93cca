use bodies::search::Fingerprint;
use domain::{AccountScope, Span};
use jobs::{JobKind, Progress, Runner, Step, Task, nodes::Feature};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use store::{
    blocks::{
        archiving::{self, Deletion},
        packing,
    },
    duplicates,
    erasure::{self, Search},
    locks::{self, Lock},
    rejections,
    selection::{Selection, Walk},
};
use tenant_config::{Installation, accounts};
use uuid::Uuid;

/// How often an erasure that a legal hold has stopped checks whether it may go on.
const HOLD_POLL: Span = Span::seconds(5);
const SPOOL_POLL: Span = Span::seconds(1);
const BACKUP_POLL: Span = Span::seconds(1);
/// The cursor of an erasure that has looked at everything, and has only its blocks left to rewrite.
const REWRITING: Uuid = Uuid::max();

#[derive(Serialize, Deserialize)]
pub struct Erasure {
    pub select: Selection,
    /// Stand for the texts of an earlier erasure that is applied again.
    #[serde(default)]
    pub fingerprints: Vec<Fingerprint>,
    #[serde(default)]
    pub partial_words: bool,
    pub dry_run: bool,
}

impl Task for Erasure {
    const KIND: JobKind = JobKind::Erasure;

    fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    /// An older node would match parts of words, and look in fewer places.
    fn feature(&self) -> Option<Feature> {
        Some(Feature::since_0_2("Erasing"))
    }
}

pub struct ErasureRunner(pub Installation);

impl Runner for ErasureRunner {
    type Task = Erasure;

    async fn step(&self, db: &mut PgConnection, step: Step<Erasure>) -> database::Result<Progress> {
        if step.cursor == REWRITING {
            return self.rewrite(db, step.scope).await;
        }
        let (is_dry_run, progress) = (step.task.dry_run, self.erase_next(db, step).await?);
        Ok(Progress { cursor: progress.cursor.or((!is_dry_run).then_some(REWRITING)), ..progress })
    }
}

impl ErasureRunner {
    /// Rewrites the blocks that hold erased bodies, and then deletes their old versions from the archive. The packer would
    /// do both in time, but an erasure is done only when nothing is left. Blocks with swept bodies are rewritten too, since
    /// those were not searched.
    async fn rewrite(&self, db: &mut PgConnection, scope: AccountScope) -> database::Result<Progress> {
        let (bodies, now) = (&self.0.bodies, self.0.clock.now());
        let going_on = Progress { cursor: Some(REWRITING), ..Progress::default() };
        locks::take(db, scope, Lock::Pack).await?;
        if packing::trim_next(db, bodies, scope, None).await? {
            return Ok(going_on);
        }
        Ok(match archiving::delete_discarded(db, bodies, scope, now).await? {
            Deletion::NoneLeft => Progress::default(),
            Deletion::SomeDeleted => going_on,
            Deletion::HeldByBackup => Progress { not_before: Some(now + BACKUP_POLL), ..going_on },
        })
    }

    /// Events, kept duplicates and rejections all have ids that sort by age, so one cursor walks them together. A step
    /// ends where the first of the three stops.
    async fn erase_next(&self, db: &mut PgConnection, step: Step<Erasure>) -> database::Result<Progress> {
        let (scope, walk, now) = (step.scope, Walk::of_job(&step), self.0.clock.now());
        // A spooled event keeps the id of its arrival, so it would be stored behind the cursor.
        if step.cursor.is_nil() && jobs::nodes::have_spooled_before(db, step.created_at).await? {
            return Ok(Progress {
                cursor: Some(step.cursor),
                not_before: Some(now + SPOOL_POLL),
                ..Progress::default()
            });
        }
        let Erasure { select, fingerprints, partial_words, dry_run } = &step.task;
        let (select, texts) = (select.without_text(), select.search(fingerprints));
        let search =
            Search { bodies: &self.0.bodies, select: &select, texts: texts.as_ref(), partial_words: *partial_words };
        let searches = match texts.as_ref().filter(|_| step.cursor.is_nil()) {
            Some(texts) => erasure::searches::find(db, scope, texts).await?,
            None => Vec::new(),
        };
        let mut rejected =
            erasure::rejections::next(db, scope, &self.0.sealer, search, (walk.after, walk.before)).await?;
        let mut kept = erasure::duplicates::next(db, scope, search, (walk.after, walk.before)).await?;
        let limit = rejected.last().into_iter().chain(kept.last()).min();
        let before = limit.map_or(walk.before, |last| Uuid::from_u128(last.as_u128() + 1));
        let (events, other_events) = erasure::events::next(db, scope, search, Walk { before, ..walk }).await?;
        let replies = erasure::replies::search(db, scope, search, &other_events).await?;
        let cursor = events.cursor.or(limit);
        rejected.end_at(cursor);
        kept.end_at(cursor);

        let (found_rejections, found_duplicates) = (rejected.found(), kept.found());
        let mut progress = Progress {
            cursor,
            rejections: found_rejections.len(),
            duplicates: found_duplicates.len(),
            replies: replies.found.len(),
            undecodable: events.undecodable.len() + replies.undecodable + rejected.undecodable() + kept.undecodable(),
            ..events.progress()
        };
        if *dry_run
            || progress.matched + progress.rejections + progress.duplicates + progress.replies + searches.len() == 0
        {
            return Ok(progress);
        }
        // Raising the configuration version makes lanes drop the rows that they have read ahead.
        if accounts::begin_change(db, scope).await?.legal_hold {
            return Ok(Progress {
                cursor: Some(step.cursor),
                not_before: Some(now + HOLD_POLL),
                ..Progress::default()
            });
        }
        progress.processed = erasure::events::erase(db, scope, search, &events.ids(), now).await?;
        erasure::replies::erase(db, scope, &replies).await?;
        erasure::searches::erase(db, scope, searches).await?;
        duplicates::delete(db, scope, &found_duplicates).await?;
        progress.duplicates += duplicates::erase_of_events(db, scope, &events.ids()).await? as usize;
        rejections::delete(db, scope, &found_rejections).await?;
        Ok(progress)
    }
}
