use domain::{EventId, JobGroupId, JobId, Timestamp, time_of, words};
use serde::Serialize;
use serde_json::Value;
use sqlx::types::Json;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{CountsByReason, JobKind};

words! {
    pub stored enum JobStatus { Running = "running", Done = "done", Cancelled = "cancelled", Failed = "failed" }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Job {
    pub id: JobId,
    pub kind: JobKind,
    pub status: JobStatus,
    /// An erasure is waiting for the account's legal hold to be lifted.
    pub held: bool,
    pub dry_run: bool,
    /// The id of a key or a user. Null for the operator's key.
    pub started_by: Option<String>,
    /// The key's name or the user's address, as it was then.
    pub started_by_name: Option<String>,
    /// What it was asked to do. `event_ids` has the first 100 of `event_count`. An erasure keeps no text to search for, and
    /// `texts_not_kept` says how many it had.
    #[schema(value_type = Option<Object>)]
    pub selection: Option<Value>,
    pub reference: Option<String>,
    /// Set if an operator started it in several accounts at once.
    pub group_id: Option<JobGroupId>,
    /// Applies this erasure again after a restore. It holds no text. Null in a list, and for any other job.
    pub receipt: Option<String>,
    /// How many events have been looked at so far.
    pub examined: i64,
    /// While it runs: when the last event that it has looked at arrived. It goes from old to new.
    pub reached: Option<Timestamp>,
    /// The first ten events that matched.
    pub sample: Vec<EventId>,
    /// How many events have been selected so far. A replay counts only those that it has somewhere to send, a
    /// retry of rejections counts rejections, and a recovery counts what the provider has listed.
    pub matched: i64,
    /// How many of them were acted on. A dry run acts on none.
    pub processed: i64,
    /// How many selected events a replay does not send, by reason: `no_destination`, `endpoint_not_selected`,
    /// `type_not_selected`, `filtered_out`, `destination_deleted`, `event_erased` or `event_unreadable`.
    #[schema(value_type = BTreeMap<String, usize>)]
    pub left_out: Json<CountsByReason>,
    /// How many rejections an erasure has selected too.
    pub rejections: i64,
    /// How many kept duplicates an erasure has deleted. A dry run counts those that match by themselves.
    pub duplicates: i64,
    /// How many receivers' replies hold the text of an erasure, where their events do not.
    pub replies: i64,
    /// How many requests and replies could not be searched whole, because they are damaged or in an unknown encoding.
    pub undecodable: i64,
    pub created_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

pub(crate) struct Row {
    pub(crate) account_id: Uuid,
    pub(crate) id: JobId,
    pub(crate) kind: JobKind,
    pub(crate) status: JobStatus,
    pub(crate) held: bool,
    pub(crate) dry_run: bool,
    pub(crate) started_by: Option<String>,
    pub(crate) started_by_name: Option<String>,
    pub(crate) selection: Option<Value>,
    pub(crate) reference: Option<String>,
    pub(crate) group_id: Option<Uuid>,
    pub(crate) receipt: Option<String>,
    pub(crate) cursor: Uuid,
    pub(crate) examined: i64,
    pub(crate) sample: Vec<Uuid>,
    pub(crate) matched: i64,
    pub(crate) processed: i64,
    pub(crate) left_out: Json<CountsByReason>,
    pub(crate) rejections: i64,
    pub(crate) duplicates: i64,
    pub(crate) replies: i64,
    pub(crate) undecodable: i64,
    pub(crate) created_at: Timestamp,
    pub(crate) finished_at: Option<Timestamp>,
}

impl From<Row> for Job {
    fn from(row: Row) -> Self {
        let is_at_an_event = row.status == JobStatus::Running && !row.cursor.is_nil() && !row.cursor.is_max();
        Self {
            id: row.id,
            kind: row.kind,
            status: row.status,
            held: row.held,
            dry_run: row.dry_run,
            started_by: row.started_by,
            started_by_name: row.started_by_name,
            selection: row.selection,
            reference: row.reference,
            group_id: row.group_id.map(JobGroupId::from),
            receipt: row.receipt,
            examined: row.examined,
            reached: is_at_an_event.then(|| time_of(row.cursor)),
            sample: row.sample.into_iter().map(EventId::from).collect(),
            matched: row.matched,
            processed: row.processed,
            left_out: row.left_out,
            rejections: row.rejections,
            duplicates: row.duplicates,
            replies: row.replies,
            undecodable: row.undecodable,
            created_at: row.created_at,
            finished_at: row.finished_at,
        }
    }
}
