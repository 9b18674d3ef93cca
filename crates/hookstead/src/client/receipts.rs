//! The receipts of erasures, which apply them again after a restore.

use std::{collections::HashSet, io, path::PathBuf};

use anyhow::{Context, ensure};
use domain::text;
use serde_json::{Value, json};

use super::{
    api::Api,
    fields::read_text,
    following::follow,
    lists::{Length, Pages},
    selection::not_blank,
    table::plain,
};
use crate::terminal::remark;

#[derive(clap::Subcommand)]
pub enum Action {
    /// For operators: those of all accounts. With --json, as a file for `apply`
    List {
        /// Of erasures that were started at this time or later: a time, a date, or how long ago, such as 30d
        #[arg(long, value_name = "TIME", value_parser = not_blank)]
        since: Option<String>,
        #[command(flatten)]
        length: Length,
    },
    /// Erase again what these erasures did. Doing it twice does no harm
    Apply {
        /// What `erase --json` or `receipts list --json` printed, or - for standard input
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// Count, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
}

pub(super) async fn run(api: &Api, action: Action) -> anyhow::Result<()> {
    match action {
        Action::List { since, length } => {
            let pages = Pages::new(api, "/v1/admin/receipts", api.resolve(json!({"since": since})).await?);
            pages.print(&["job_id", "account_id", "created_at", "reference"], length, usize::MAX).await
        }
        Action::Apply { files, dry_run } => apply(api, read(&files)?, dry_run).await,
    }
}

/// A file may hold several outputs, one after another. Each receipt is taken once.
fn read(files: &[PathBuf]) -> anyhow::Result<Vec<Value>> {
    let (mut receipts, mut seen) = (Vec::new(), HashSet::new());
    for file in files {
        let content = if file == "-" { io::read_to_string(io::stdin())? } else { read_text(file)? };
        for output in serde_json::Deserializer::from_str(text::trim(&content)).into_iter() {
            let output =
                output.with_context(|| format!("{} is not JSON. Save a receipt with --json", file.display()))?;
            for entry in if let Value::Array(entries) = output { entries } else { vec![output] } {
                ensure!(
                    entry["receipt"].is_string(),
                    "{} has an entry with no `receipt`. A dry run has none, nor has an erasure that selects by deliveries. `receipts list` has those of an erasure across accounts",
                    file.display()
                );
                receipts.extend(seen.insert(plain(&entry["receipt"])).then_some(entry));
            }
        }
    }
    Ok(receipts)
}

/// One that cannot be applied, as in an account that the backup did not have, does not keep the others from it.
async fn apply(api: &Api, receipts: Vec<Value>, dry_run: bool) -> anyhow::Result<()> {
    let mut jobs = Vec::new();
    for (number, entry) in (1..).zip(&receipts) {
        let api = entry["account_id"].as_str().map_or(api.clone(), |id| api.clone().for_account(id.to_owned()));
        match follow(&api, "/v1/erasures/reapply", json!({"receipt": entry["receipt"], "dry_run": dry_run})).await {
            Ok(job) => jobs.push(job),
            Err(error) if receipts.len() == 1 => return Err(error),
            Err(error) => remark(format!("Receipt {number} was not applied: {error:#}")),
        }
        if jobs.last().is_some_and(|job| job["status"] == "cancelled") {
            break;
        }
    }
    api.print_rows(
        &["id", "status", "reference", "matched", "processed", "rejections", "duplicates", "replies"],
        &jobs,
    );
    let failed = receipts.len() - jobs.iter().filter(|job| job["status"] == "done").count();
    ensure!(failed == 0, "{failed} of {} receipts were not applied", receipts.len());
    Ok(())
}
