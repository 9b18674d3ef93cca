use std::{
    fs::File,
    io::{self, IsTerminal, Write},
    path::PathBuf,
};

use anyhow::Context;
use reqwest::Method;
use serde_json::json;

use super::{api::Api, selection::Selection, table};
use crate::terminal::{Progress, say};

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    selection: Selection,
    /// Write to this file, and not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) async fn run(api: &Api, export: Export) -> anyhow::Result<()> {
    let mut response = api.send(Method::GET, "/v1/export", &json!(export.selection)).await?;
    let is_terminal = export.output.is_none() && io::stdout().is_terminal();
    let mut output: Box<dyn Write> = match &export.output {
        Some(path) => Box::new(File::create(path).with_context(|| format!("could not create {}", path.display()))?),
        None => Box::new(io::stdout()),
    };
    let (mut events, mut bytes, mut progress, mut line) = (0, 0, Progress::default(), Vec::new());
    while let Some(chunk) = response.chunk().await.context("the export was cut off, and is not whole")? {
        for part in chunk.split_inclusive(|&byte| byte == b'\n') {
            line.extend_from_slice(part);
            if part.ends_with(b"\n") {
                if is_terminal {
                    say(table::with_safe_escapes(String::from_utf8_lossy(&line).trim_end()))
                } else {
                    output.write_all(&line)?
                }
                (events, bytes) = (events + 1, bytes + line.len());
                line.clear();
            }
        }
        progress.show(format!("{events} events, {} MB", bytes >> 20));
    }
    progress.finish(format!("Exported {events} events."));
    Ok(output.flush()?)
}
