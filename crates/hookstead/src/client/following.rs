//! Follows a job, or a group of jobs across accounts, to its end, and says what came of it.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use super::{
    api::Api,
    events,
    lists::{NO_MATCH, SCREENFUL},
    table::plain,
};
use crate::terminal::{Progress, remark, say};

const POLL: Duration = Duration::from_millis(250);
/// Most jobs take their first step within this, and until then they have nothing to report.
const USUAL_START: Duration = Duration::from_secs(2);

fn is_group(job: &Value) -> bool {
    job.get("accounts").is_some()
}

fn count(job: &Value, field: &str) -> u64 {
    job[field].as_u64().unwrap_or(0)
}

/// Starts a job and follows it. Ctrl-C cancels it. It stops following a group in which only held jobs are left.
pub(super) async fn follow(api: &Api, path: &str, request: Value) -> anyhow::Result<Value> {
    let mut job = api.post(path, &api.resolve(request).await?).await?;
    let (id, started) = (plain(&job["id"]), Instant::now());
    let (list, command) = if is_group(&job) { ("admin/job-groups", "job-groups") } else { ("jobs", "jobs") };
    let (path, mut progress) = (format!("/v1/{list}/{id}"), Progress::default());
    let mut interrupt = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt())?;
    while job["status"] == "running"
        && !(is_group(&job) && job["running"] == job["held"] && started.elapsed() > USUAL_START)
    {
        if count(&job, "examined") > 0 || job["held"] == true || started.elapsed() > USUAL_START {
            progress.show(format!("{id}: {}", standing(&job)));
        }
        let answer = match tokio::time::timeout(POLL, interrupt.recv()).await {
            Ok(_) => api.post(&format!("{path}/cancel"), &Value::Null).await,
            Err(_) => api.get(&path).await,
        };
        job = answer.with_context(|| format!("the job may still be running. See `hookstead {command} show {id}`"))?;
    }
    progress.finish(format!("{id}: {} matched, {} processed", job["matched"], job["processed"]));
    Ok(job)
}

fn standing(job: &Value) -> String {
    let place = match job["reached"].as_str() {
        _ if is_group(job) => {
            format!(", {} of {} accounts done", count(job, "accounts") - count(job, "running"), job["accounts"])
        }
        Some(time) => format!(", up to {} UTC", time.get(..19).unwrap_or(time).replace('T', " ")),
        None => String::new(),
    };
    match (count(job, "examined"), count(job, "matched")) {
        _ if job["held"] == true => "it waits until the legal hold is lifted".to_owned(),
        (0, 0) if job["kind"] == "recovery" => "asking the provider".to_owned(),
        (0, 0) if place.is_empty() => "waiting for its turn".to_owned(),
        (0, matched) => format!("found {matched} so far{place}"),
        (examined, matched) => format!("looked at {examined} and found {matched} so far{place}"),
    }
}

pub(super) fn report(api: &Api, job: &Value) -> anyhow::Result<()> {
    api.print_one(job);
    ensure!(
        job["status"] != "running",
        "{} of its jobs wait until a legal hold is lifted, and then go on",
        job["held"]
    );
    ensure!(job["status"] == "done", "the job ended as {}", plain(&job["status"]));
    Ok(())
}

/// As [`report`], for a job over selected events. A dry run also lists a sample, and a group its accounts.
pub(super) async fn report_in_full(api: &Api, job: &Value) -> anyhow::Result<()> {
    remarks_on(job).into_iter().for_each(remark);
    let reported = report(api, job);
    if api.prints_json() {
        return reported;
    }
    if is_group(job) {
        let path = format!("/v1/admin/job-groups/{}/jobs", plain(&job["id"]));
        let jobs = api.list(&path, json!({}), SCREENFUL + 1).await?;
        print_below(
            api,
            &["account_id", "account_name", "status", "held", "matched", "processed"],
            &jobs[..jobs.len().min(SCREENFUL)],
        );
        if jobs.len() > SCREENFUL {
            remark(format!("There are more. `hookstead job-groups jobs {}` lists them all.", plain(&job["id"])));
        }
    } else if job["dry_run"] == true {
        let mut sample = Vec::new();
        for id in job["sample"].as_array().into_iter().flatten() {
            // An event may have expired since.
            sample.extend(api.get(&format!("/v1/events/{}", plain(id))).await.ok());
        }
        print_below(api, &events::COLUMNS, &sample);
    }
    reported
}

fn print_below(api: &Api, columns: &[&str], rows: &[Value]) {
    if !rows.is_empty() {
        say("");
        api.print_rows(columns, rows);
    }
}

/// What a reader could miss among the job's counts.
fn remarks_on(job: &Value) -> Vec<String> {
    let left_out = job["left_out"].as_object().into_iter().flatten();
    let mut remarks: Vec<_> = left_out.map(|(reason, events)| format!("Left out as {reason}: {events}.")).collect();
    let is_empty = ["matched", "rejections", "duplicates", "replies"].into_iter().all(|field| count(job, field) == 0);
    if is_empty && remarks.is_empty() && job["status"] == "done" {
        remarks.push(NO_MATCH.to_owned());
    }
    if let unsearched @ 1.. = count(job, "undecodable") {
        remarks.push(format!("{unsearched} could not be searched whole, and may hold the text."));
    }
    if job["kind"] == "erasure"
        && job["dry_run"] == false
        && job["status"] == "done"
        && job["receipt"].is_null()
        && !is_group(job)
    {
        remarks.push("It has no receipt, since it selects by deliveries, which a restore changes.".to_owned());
    }
    remarks
}
