use std::time::Duration;

use anyhow::ensure;
use domain::Clock;
use serde::Serialize;
use serde_json::{Value, json};

use super::{api::Api, selection::Selection, table::plain};
use crate::terminal::Progress;

const POLL: Duration = Duration::from_millis(250);

#[derive(clap::Args, Serialize)]
struct JobSelection {
    #[command(flatten)]
    #[serde(flatten)]
    selection: Selection,
    /// Only this event. Repeatable
    #[arg(long = "event", value_name = "ID")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    event_ids: Vec<String>,
    /// Select every event, when nothing else is given
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    all: bool,
}

#[derive(clap::Args, Serialize)]
pub struct Erase {
    #[command(flatten)]
    select: JobSelection,
    /// Count, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args, Serialize)]
pub struct Cancel {
    #[command(flatten)]
    #[serde(flatten)]
    job: Erase,
    /// Only for this destination
    #[arg(long = "destination", value_name = "ID")]
    destination_id: Option<String>,
}

#[derive(clap::Args, Serialize)]
pub struct Replay {
    #[command(flatten)]
    #[serde(flatten)]
    job: Cancel,
    /// Under a fresh webhook-id, so that an app that has seen an event takes it again
    #[arg(long)]
    new_id: bool,
}

/// The API erases nothing for an empty selection, so all events are those until now.
pub(super) async fn erase(api: &Api, mut job: Erase) -> anyhow::Result<()> {
    if job.select.all || job.dry_run {
        job.select.selection.until.get_or_insert_with(|| Clock::default().now().to_rfc3339());
    }
    run(api, "/v1/erasures", &job).await
}

pub(super) async fn run(api: &Api, path: &str, request: &impl Serialize) -> anyhow::Result<()> {
    let mut request = json!(request);
    let means_all = request["select"].as_object_mut().is_some_and(|select| select.remove("all").is_some());
    let is_narrowed = request["select"].as_object().is_some_and(|select| select.values().any(|value| !value.is_null()));
    ensure!(means_all || is_narrowed || request["dry_run"] == true, "say which events, or give --all");
    follow(api, path, &request).await
}

#[derive(clap::Args, Serialize)]
pub struct RetryRejections {
    /// An endpoint's id
    #[arg(value_name = "ID")]
    endpoint_id: String,
}

/// Starts a job and follows it to its end. Ctrl-C cancels it.
pub(super) async fn follow(api: &Api, path: &str, request: &impl Serialize) -> anyhow::Result<()> {
    let mut job = api.post(path, &json!(request)).await?;
    let (path, mut progress) = (format!("/v1/jobs/{}", plain(&job["id"])), Progress::default());
    let mut interrupt = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt())?;
    while job["status"] == "running" {
        progress.show(format!("{}: {} matched, {} processed", plain(&job["id"]), job["matched"], job["processed"]));
        job = match tokio::time::timeout(POLL, interrupt.recv()).await {
            Ok(_) => api.post(&format!("{path}/cancel"), &Value::Null).await?,
            Err(_) => api.get(&path).await?,
        };
    }
    drop(progress);
    api.print_one(&job);
    ensure!(job["status"] == "done", "the job ended as {}", plain(&job["status"]));
    Ok(())
}
