use std::{
    fs::{self, File},
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use reqwest::Method;
use serde::Serialize;
use serde_json::json;

use super::{api::Api, lists::NO_MATCH, selection::Selection, table};
use crate::terminal::{Progress, say};

#[derive(clap::Args, Serialize)]
struct Query {
    #[command(flatten)]
    #[serde(flatten)]
    selection: Selection,
    /// Why, such as a ticket's number. The audit log keeps it
    #[arg(long, value_name = "TEXT")]
    reference: Option<String>,
}

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    query: Query,
    /// Write to this file, which only you can read, and not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "output")]
    force: bool,
}

pub(super) async fn run(api: &Api, export: Export) -> anyhow::Result<()> {
    let mut progress = Progress::default();
    let events = match export.output.as_deref().filter(|&path| path != Path::new("-")) {
        Some(path) => write_file(api, &export, path, &mut progress)
            .await
            .with_context(|| format!("could not export to {}", path.display()))?,
        None if io::stdout().is_terminal() => {
            let show = |line: &[u8]| {
                say(table::with_safe_escapes(String::from_utf8_lossy(line).trim_end()));
                Ok(())
            };
            download(api, &export.query, &mut progress, show).await?
        }
        None => download(api, &export.query, &mut progress, |line| io::stdout().write_all(line)).await?,
    };
    progress.finish(if events == 0 {
        format!("{NO_MATCH} Exported 0 events.")
    } else {
        format!("Exported {events} events.")
    });
    Ok(())
}

/// The file gets its name only once it is whole, so a failure leaves an older export as it was.
async fn write_file(api: &Api, export: &Export, path: &Path, progress: &mut Progress) -> anyhow::Result<usize> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A pipe or a device is written to, and never replaced.
        let mut stream = File::options().write(true).open(path)?;
        return download(api, &export.query, progress, |line| stream.write_all(line)).await;
    }
    // An empty file, as `mktemp` makes, has nothing to lose.
    let may_replace = export.force || existing.as_ref().is_some_and(|existing| existing.len() == 0);
    ensure!(may_replace || existing.is_none(), "it exists. Choose another name, or add --force to replace it");
    let path = if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = path.parent().context("it is no file's name")?;
    // A temporary file has mode 600.
    let mut draft = tempfile::Builder::new().prefix(".unfinished-export-").tempfile_in(folder)?;
    let events = tokio::select! {
        events = download(api, &export.query, progress, |line| draft.write_all(line)) => events?,
        // Returning deletes the draft, which an unhandled Ctrl-C would leave behind.
        _ = tokio::signal::ctrl_c() => anyhow::bail!("it was interrupted"),
    };
    draft.as_file().sync_all()?;
    if may_replace { draft.persist(&path) } else { draft.persist_noclobber(&path) }.map_err(|failure| failure.error)?;
    Ok(events)
}

/// Hands over one whole line at a time, and says how many there were.
async fn download(
    api: &Api,
    query: &Query,
    progress: &mut Progress,
    mut write: impl FnMut(&[u8]) -> io::Result<()>,
) -> anyhow::Result<usize> {
    const CUT_OFF: &str = "the export was cut off, and is not whole";
    let mut response = api.send(Method::GET, "/v1/export", &api.resolve(json!(query)).await?).await?;
    let (mut events, mut bytes, mut line) = (0, 0, Vec::new());
    while let Some(chunk) = response.chunk().await.context(CUT_OFF)? {
        for part in chunk.split_inclusive(|&byte| byte == b'\n') {
            line.extend_from_slice(part);
            if part.ends_with(b"\n") {
                write(&line)?;
                (events, bytes) = (events + 1, bytes + line.len());
                line.clear();
            }
        }
        progress.show(format!("{events} events, {} MB", bytes >> 20));
    }
    ensure!(line.is_empty(), CUT_OFF);
    Ok(events)
}
