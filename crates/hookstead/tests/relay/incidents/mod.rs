//! Incidents, customers' questions and billing, done as the manual says.

mod across_accounts;
mod bad_deploy;
mod billing;
mod command_line;
mod manual;
mod receipts;
mod rotation;
mod selecting;
mod tracing;

use std::sync::{
    Arc,
    atomic::{AtomicU16, Ordering::SeqCst},
};

use domain::{Clock, Moment};

use crate::support::*;

fn now() -> String {
    Moment(Clock::default().now()).to_string()
}

fn sorted(mut ids: Vec<String>) -> Vec<String> {
    ids.sort();
    ids
}

/// One field of each row, sorted.
fn each(rows: &[Value], field: &str) -> Vec<String> {
    sorted(rows.iter().map(|row| text(&row[field]).to_owned()).collect())
}

/// An app, and a way to change what it answers.
async fn app_answering(status: u16) -> (Receiver, impl Fn(u16)) {
    let status = Arc::new(AtomicU16::new(status));
    let answer = status.clone();
    (Receiver::behaving(move |_, _| Answer::Status(answer.load(SeqCst))).await, move |next| status.store(next, SeqCst))
}

fn is_signed(request: &Received, secret: &str) -> bool {
    crate::relaying::is_signed(request, "standard_webhooks", secret, Clock::default().now())
}

#[track_caller]
fn assert_says(output: &str, words: &[&str]) {
    words.iter().for_each(|words| assert!(output.contains(words), "no {words:?} in:\n{output}"));
}
