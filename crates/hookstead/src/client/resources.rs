//! The resources that are listed, shown, created, changed and deleted alike. Their fields are the API's.

use anyhow::ensure;
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    api::{Api, Refusal},
    fields::{Field, advice, object},
};

pub(super) struct Resource {
    path: &'static str,
    columns: &'static [&'static str],
}

pub(super) const ENDPOINTS: Resource = Resource { path: "/v1/endpoints", columns: &["id", "name", "provider", "url"] };
pub(super) const DESTINATIONS: Resource = Resource {
    path: "/v1/destinations",
    columns: &["id", "name", "url", "health/state", "health/backlog", "health/oldest_pending_at"],
};
pub(super) const DELIVERIES: Resource = Resource {
    path: "/v1/deliveries",
    columns: &[
        "id",
        "event_id",
        "destination_id",
        "status",
        "reason",
        "attempts",
        "last_response_status",
        "last_error",
    ],
};
pub(super) const REJECTIONS: Resource =
    Resource { path: "/v1/rejections", columns: &["id", "endpoint_id", "received_at", "detail"] };
pub(super) const ALERTS: Resource =
    Resource { path: "/v1/alerts", columns: &["id", "raised_at", "resolved_at", "message"] };
pub(super) const ALERT_CHANNELS: Resource =
    Resource { path: "/v1/alert-channels", columns: &["id", "name", "kind", "email", "host", "last_error"] };
pub(super) const JOBS: Resource =
    Resource { path: "/v1/jobs", columns: &["id", "kind", "status", "dry_run", "matched", "processed"] };
pub(super) const ACCOUNTS: Resource =
    Resource { path: "/v1/admin/accounts", columns: &["id", "name", "plan", "suspended", "legal_hold"] };
pub(super) const PLANS: Resource = Resource {
    path: "/v1/admin/plans",
    columns: &["name", "event_retention", "dedup_retention", "ingest_rate", "monthly_events"],
};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Newest first
    List {
        /// The API's filters, such as status=failed
        filters: Vec<Field>,
        #[arg(long, default_value_t = 50)]
        limit: usize,
    },
    /// One, with all its fields
    Show { id: String },
    /// From the API's fields: name=Billing for text, max_concurrency:=8 for JSON
    Create { fields: Vec<Field> },
    /// Changes only the fields that are given
    Update { id: String, fields: Vec<Field> },
    /// Without asking
    Delete { id: String },
    /// Any other action of the API, such as rotate-secret, rotate-url, test, retry, cancel or restore
    Do { action: String, id: String, fields: Vec<Field> },
}

impl Resource {
    fn path_of(&self, id: &str) -> anyhow::Result<String> {
        ensure!(!id.contains(['/', '?', '#', '\\']) && !id.trim().is_empty(), "{id:?} is not an id");
        Ok(format!("{}/{}", self.path, id.trim()))
    }

    pub(super) async fn run(&self, api: &Api, action: Action) -> anyhow::Result<()> {
        let (method, path, input) = match action {
            Action::List { filters, limit } => {
                return api
                    .list(self.path, object(filters), limit)
                    .await
                    .map(|rows| api.print_rows(self.columns, &rows));
            }
            Action::Show { id } => (Method::GET, self.path_of(&id)?, Value::Null),
            Action::Create { fields } => (Method::POST, self.path.to_owned(), object(fields)),
            Action::Update { id, fields } => (Method::PATCH, self.path_of(&id)?, object(fields)),
            Action::Delete { id } => (Method::DELETE, self.path_of(&id)?, Value::Null),
            Action::Do { action, id, fields } => {
                (Method::POST, format!("{}/{action}", self.path_of(&id)?), object(fields))
            }
        };
        let with_advice = |error: anyhow::Error| match error.downcast_ref().and_then(|Refusal(it)| advice(&input, it)) {
            Some(advice) => error.context(advice),
            None => error,
        };
        api.call(method, &path, &input).await.map(|reply| api.print_one(&reply)).map_err(with_advice)
    }
}

pub(super) async fn set_paused(api: &Api, id: &str, paused: bool) -> anyhow::Result<()> {
    api.call(Method::PATCH, &DESTINATIONS.path_of(id)?, &json!({ "paused": paused })).await?;
    DESTINATIONS.run(api, Action::Show { id: id.to_owned() }).await
}

pub(super) async fn list_attempts(api: &Api, delivery: &str) -> anyhow::Result<()> {
    let attempts = api.list(&format!("{}/attempts", DELIVERIES.path_of(delivery)?), json!({}), usize::MAX).await?;
    api.print_rows(
        &["number", "trigger", "started_at", "duration_ms", "response_status", "error", "response_body"],
        &attempts,
    );
    Ok(())
}
