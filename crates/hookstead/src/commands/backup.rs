use std::{
    fs::File,
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use backup::{Identity, Position, Written};
use database::{DataDir, Sealer};
use domain::Secret;

use crate::{
    location::Location,
    storage,
    terminal::{Progress, remark, say, size},
};

#[derive(clap::Args)]
pub struct Options {
    /// A file that does not exist yet, or - for standard output
    file: PathBuf,

    /// Leave out the data directory's master.key. A key from the environment is never put in
    #[arg(long)]
    without_master_key: bool,

    #[command(flatten)]
    storage: storage::Options,
}

pub(crate) async fn run(options: Options) -> anyhow::Result<()> {
    let to_stdout = options.file == Path::new("-");
    let written = if to_stdout {
        ensure!(!io::stdout().is_terminal(), "a backup is not for a terminal. Name a file, or pipe it");
        write(&options, io::stdout()).await?
    } else {
        write_file(&options).await.with_context(|| format!("could not back up to {}", options.file.display()))?
    };
    let tell = if to_stdout { remark } else { say };
    tell(format!("Backed up {}, as of {}.", size(written.bytes), written.manifest.taken_at.format("%F %T UTC")));
    tell(String::from(if written.manifest.master_key.is_some() {
        "The backup holds the master key, so whoever can read it can read every secret."
    } else {
        "The backup does not hold the master key. Keep the key too: a restore needs it."
    }));
    Ok(())
}

/// The file gets its name only once it is whole and on disk. Only its owner can read it.
async fn write_file(options: &Options) -> anyhow::Result<Written> {
    let path = std::path::absolute(&options.file)?;
    ensure!(!path.exists(), "it exists, and a backup never overwrites. Choose another name");
    let folder = path.parent().context("it is no file's name")?;
    let mut draft = tempfile::Builder::new().prefix(".unfinished-backup-").tempfile_in(folder)?;
    let written = write(options, draft.as_file_mut()).await?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(&path)?;
    File::open(folder)?.sync_all()?;
    Ok(written)
}

async fn write(options: &Options, output: impl Write) -> anyhow::Result<Written> {
    let (location, mut progress) = (options.storage.location()?, Progress::default());
    location
        .with_existing(async |db| {
            let key = key_to_hold(options, &location, &Identity::read(db).await?);
            Ok(backup::write(db, key, output, |position| show(&mut progress, "Backing up", &position)).await?)
        })
        .await
}

/// The operator may never have seen a generated key, and without it the backup is of no use. A `master.key` that
/// has since been rotated away would only mislead.
fn key_to_hold(options: &Options, location: &Location, identity: &Identity) -> Option<Secret> {
    let Location::DataDir(path) = location else { return None };
    let key = DataDir::master_key_text(path).ok().filter(|_| !options.without_master_key)?;
    identity.opens_with(&Sealer::new(&key.expose().parse().ok()?)).then_some(key)
}

pub(super) fn show(progress: &mut Progress, doing: &str, Position { table, number, tables, bytes }: &Position) {
    if progress.is_due() {
        progress.show(format!("{doing} table {number} of {tables}, {table}: {} so far", size(*bytes)));
    }
}
