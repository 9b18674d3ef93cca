//! The commands that start jobs.

use std::io;

use anyhow::{Context, ensure};
use domain::{Clock, text};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    api::Api,
    following::{follow, report, report_in_full},
    names,
    selection::{Selection, not_blank},
};
use crate::terminal::remark;

#[derive(clap::Args, Serialize)]
struct JobSelection {
    #[command(flatten)]
    #[serde(flatten)]
    selection: Selection,
    /// Only this event, by any webhook-id that it has had. Repeatable, and - reads ids from standard input
    #[arg(long = "event", value_name = "ID")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    event_ids: Vec<String>,
    /// Select every event, when nothing else is given
    #[arg(long)]
    #[serde(skip)]
    all: bool,
}

#[derive(clap::Args, Serialize)]
struct Manner {
    /// Count and list a sample, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Why, such as a ticket's number. The job and the audit log keep it
    #[arg(long, value_name = "TEXT")]
    reference: Option<String>,
}

#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "For operators")]
struct Across {
    /// In every account, each with a job and an audit entry of its own
    #[arg(long)]
    #[serde(skip)]
    all_accounts: bool,
    /// In these accounts. Repeatable
    #[arg(long = "in-account", value_name = "ACCOUNT", value_parser = not_blank, conflicts_with = "all_accounts")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    account_ids: Vec<String>,
    /// In the accounts on this plan
    #[arg(long, value_parser = not_blank)]
    plan: Option<String>,
}

impl Across {
    fn is_asked_for(&self) -> bool {
        self.all_accounts || !self.account_ids.is_empty() || self.plan.is_some()
    }

    fn path(&self, jobs: &str) -> String {
        if self.is_asked_for() { format!("/v1/admin/{jobs}") } else { format!("/v1/{jobs}") }
    }
}

#[derive(clap::Args, Serialize)]
pub struct Erase {
    #[command(flatten)]
    select: JobSelection,
    /// Also where the text is only part of a word, as a@b.c is of data@b.c
    #[arg(long, requires = "texts")]
    partial_words: bool,
    #[command(flatten)]
    #[serde(flatten)]
    manner: Manner,
    #[command(flatten)]
    #[serde(flatten)]
    across: Across,
}

#[derive(clap::Args, Serialize)]
pub struct Cancel {
    #[command(flatten)]
    select: JobSelection,
    /// Only for this destination
    #[arg(long = "destination", value_name = "NAME_OR_ID", value_parser = not_blank)]
    destination_id: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    manner: Manner,
}

#[derive(clap::Args, Serialize)]
pub struct Replay {
    #[command(flatten)]
    select: JobSelection,
    /// Only to this destination
    #[arg(long = "destination", value_name = "NAME_OR_ID", value_parser = not_blank, conflicts_with = "Across")]
    destination_id: Option<String>,
    /// Under a fresh webhook-id, so that an app that has seen an event takes it again
    #[arg(long)]
    new_id: bool,
    /// Make this many events due a second. They gather while their destination is down or paused
    #[arg(long, value_name = "NUMBER", value_parser = rate)]
    rate: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    manner: Manner,
    #[command(flatten)]
    #[serde(flatten)]
    across: Across,
}

#[derive(clap::Args, Serialize)]
pub struct Retry {
    /// A destination's name or id
    #[arg(required_unless_present = "Across", conflicts_with = "Across")]
    #[serde(skip)]
    destination: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    manner: Manner,
    #[command(flatten)]
    #[serde(flatten)]
    across: Across,
}

fn rate(typed: &str) -> Result<f64, &'static str> {
    let number = typed.trim().trim_end_matches("/s").parse().ok().filter(|rate: &f64| rate.is_finite());
    number.ok_or("must be a number of events a second, such as 50 or 0.5")
}

impl JobSelection {
    fn complete(&mut self, manner: &Manner) -> anyhow::Result<()> {
        if self.event_ids.iter().any(|id| id == "-") {
            let input = io::read_to_string(io::stdin()).context("could not read standard input as UTF-8")?;
            // They may come a line each, or as a JSON array or a row of CSV.
            let ids = input.split(|c: char| c.is_whitespace() || ",;\"'[]".contains(c)).map(text::trim);
            let ids: Vec<_> = ids.filter(|id| !id.is_empty()).map(str::to_owned).collect();
            ensure!(!ids.is_empty(), "standard input has no ids, so nothing was done");
            self.event_ids.retain(|id| id != "-");
            self.event_ids.extend(ids);
        }
        let is_narrowed = without_nulls(&*self).as_object().is_some_and(|given| !given.is_empty());
        ensure!(self.all || is_narrowed || manner.dry_run, "say which events, or give --all");
        Ok(())
    }
}

/// The routes across accounts have other fields than an account's own, so only those that were given are sent.
fn without_nulls(request: &impl Serialize) -> Value {
    let mut request = json!(request);
    request.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    request
}

async fn run(api: &Api, path: &str, request: &impl Serialize) -> anyhow::Result<()> {
    report_in_full(api, &follow(api, path, without_nulls(request)).await?).await
}

pub(super) async fn replay(api: &Api, mut replay: Replay) -> anyhow::Result<()> {
    replay.select.complete(&replay.manner)?;
    run(api, &replay.across.path("replays"), &replay).await
}

pub(super) async fn cancel(api: &Api, mut cancel: Cancel) -> anyhow::Result<()> {
    cancel.select.complete(&cancel.manner)?;
    run(api, "/v1/cancellations", &cancel).await
}

/// The API refuses an erasure with an empty selection, so `--all` is sent as all events until now.
pub(super) async fn erase(api: &Api, mut erasure: Erase) -> anyhow::Result<()> {
    erasure.select.complete(&erasure.manner)?;
    if erasure.select.all || erasure.manner.dry_run {
        erasure.select.selection.until.get_or_insert_with(|| Clock::default().now().to_rfc3339());
    }
    run(api, &erasure.across.path("erasures"), &erasure).await
}

pub(super) async fn retry(api: &Api, retry: Retry) -> anyhow::Result<()> {
    let Some(destination) = &retry.destination else { return run(api, &retry.across.path("retries"), &retry).await };
    let path = format!("/v1/destinations/{}", api.id_of(&names::DESTINATION, destination).await?);
    if api.get(&path).await?["paused"] == true {
        remark("It is paused, so nothing goes out until you resume it.");
    }
    run(api, &format!("{path}/retry"), &retry).await
}

#[derive(clap::Args, Serialize)]
pub struct RetryRejections {
    /// An endpoint's name or id
    #[arg(value_name = "ENDPOINT")]
    endpoint_id: String,
    /// Also try this secret. The endpoint's own stays as it is
    #[arg(long)]
    secret: Option<String>,
}

pub(super) async fn retry_rejections(api: &Api, request: RetryRejections) -> anyhow::Result<()> {
    let job = follow(api, "/v1/rejections/retry", without_nulls(&request)).await?;
    let [tried, passed] = ["matched", "processed"].map(|field| job[field].as_u64().unwrap_or(0));
    if tried == 0 && job["status"] == "done" {
        remark("The endpoint has no rejections.");
    }
    report(api, &job)?;
    ensure!(passed >= tried, "{} of {tried} still fail, and are kept. `rejections list` shows them", tried - passed);
    Ok(())
}
