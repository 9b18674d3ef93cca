//! `hookstead check`: tests a webhook handler in any language, from outside.
//!
//! It sends what a relay or a provider might send, and asks the user's own command how many effects have happened.
//! The first event shows how many effects one event has; every later check expects a multiple of that. Nothing here
//! knows of the server, or of how a handler keeps its state.

mod checks;
mod events;
mod hang_up;
mod observer;
mod options;
mod report;
mod sender;
mod signer;
mod variation;

use std::io::{self, Write};

use anyhow::ensure;
pub use options::Options;
pub use report::{Check, Finding, Report, Verdict};
pub use variation::VariationFlags;

/// Prints the report, and fails if any check did.
pub async fn run(options: Options) -> anyhow::Result<()> {
    let report = check(&options).await?;
    let text = if options.json { serde_json::to_string_pretty(&report)? } else { report.to_string() };
    // A closed pipe must not hide the verdict, which the exit status still carries.
    let _ = writeln!(io::stdout(), "{text}");
    ensure!(report.passed, "the handler did not pass");
    Ok(())
}

/// An error means that the handler could not be tested, not that it is wrong.
pub async fn check(options: &Options) -> anyhow::Result<Report> {
    checks::Trial::new(options).await?.run().await
}
