//! Sees what the handler did, through the user's commands.
//!
//! A handler may answer first and work later. So a reading waits until it shows what is expected, and then until it
//! has stopped changing. How long that takes grows with the longest delay that the handler has shown.

use std::{process::Stdio, time::Duration};

use anyhow::{Context, ensure};
use tokio::{
    process::Command,
    time::{Instant, sleep, timeout},
};

use crate::Options;

const POLL: Duration = Duration::from_millis(100);
const COMMAND_LIMIT: Duration = Duration::from_secs(30);

pub(crate) struct Observer {
    count_command: Option<String>,
    /// The count when it was last read.
    count: i64,
    wait: Duration,
    quiet: Duration,
}

impl Observer {
    pub(crate) async fn new(options: &Options) -> anyhow::Result<Self> {
        let count_command = options.count_command.clone();
        let count = if let Some(command) = &count_command { count(command).await? } else { 0 };
        Ok(Self { count_command, count, wait: options.wait.as_duration(), quiet: options.quiet.as_duration() })
    }

    /// How many effects have happened since the last call, or `None` without a count command.
    pub(crate) async fn new_effects(&mut self, expected: i64) -> anyhow::Result<Option<i64>> {
        let Some(command) = self.count_command.clone() else { return Ok(None) };
        let before = self.count;
        self.count = self.settle(async || count(&command).await, |now| now.saturating_sub(before) >= expected).await?;
        Ok(Some(self.count.saturating_sub(before)))
    }

    pub(crate) async fn settle<T: PartialEq>(
        &mut self,
        read: impl AsyncFn() -> anyhow::Result<T>,
        is_expected: impl Fn(&T) -> bool,
    ) -> anyhow::Result<T> {
        let started = Instant::now();
        let mut reading = read().await?;
        let mut changed_at = started;
        loop {
            let is_settled = is_expected(&reading) && changed_at.elapsed() >= self.quiet;
            if is_settled || started.elapsed() >= self.wait.max(self.quiet) {
                return Ok(reading);
            }
            sleep(POLL.min(self.quiet)).await;
            let next = read().await?;
            if next != reading {
                (reading, changed_at) = (next, Instant::now());
                self.quiet = self.quiet.max((started.elapsed() * 2).min(self.wait));
            }
        }
    }
}

async fn count(command: &str) -> anyhow::Result<i64> {
    let printed = output(command, "").await.context("--count-command failed")?;
    // `wc -l FILE` adds the file's name.
    let number = printed.split_whitespace().next().and_then(|word| word.parse().ok());
    number.with_context(|| format!("--count-command must print a whole number, and printed {printed:?}"))
}

pub(crate) async fn state(command: &str, resource: &str) -> anyhow::Result<String> {
    output(command, resource).await.context("--state-command failed")
}

async fn output(command: &str, resource: &str) -> anyhow::Result<String> {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).env("HOOKSTEAD_RESOURCE", resource).stdin(Stdio::null()).kill_on_drop(true);
    let output = timeout(COMMAND_LIMIT, shell.output()).await.context("it did not finish")??;
    let (printed, complaint) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    // `grep -c` prints 0 and exits with 1.
    let has_answered = output.status.success() || (output.status.code() == Some(1) && complaint.is_empty());
    ensure!(has_answered, "{}: {:?}", output.status, complaint.trim());
    Ok(printed.trim().to_owned())
}
