use std::{
    env,
    fs::{self, File},
    io::{self, IsTerminal, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, ensure};
use backup::{Backup, Identity, KeyRecord, Manifest, Position, Written};
use database::{DataDir, Sealer};

use crate::{
    location::Location,
    storage::{self, MASTER_KEY},
    terminal::{Progress, remark, say, size},
};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,

    /// A file that does not exist yet, or - for standard output
    #[arg(required = true)]
    file: Option<PathBuf>,

    /// Put the data directory's master.key in too. Whoever can read the backup can then read every secret
    #[arg(long)]
    with_master_key: bool,

    /// This is the default. Scripts may still name it.
    #[arg(long, hide = true, conflicts_with = "with_master_key")]
    without_master_key: bool,

    #[command(flatten)]
    storage: storage::Options,

    #[command(flatten)]
    archive: storage::ArchiveOption,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Check that a backup is whole and that this release can restore it. It needs no database
    Verify {
        /// What `hookstead backup` wrote, or - for standard input
        file: PathBuf,
        /// Also check that this copy of master.key opens it. Or set HOOKSTEAD_MASTER_KEY
        #[arg(long, value_name = "FILE")]
        master_key_file: Option<PathBuf>,
    },
}

pub(super) type Input = Box<dyn Read>;

pub(super) fn open(path: &Path) -> anyhow::Result<Backup<Input>> {
    Ok(Backup::open(if path == "-" { Box::new(io::stdin()) as Input } else { Box::new(File::open(path)?) })?)
}

fn verify(file: &Path, master_key_file: Option<&Path>) -> anyhow::Result<()> {
    let (mut backup, mut progress) = (open(file)?, Progress::default());
    let bytes = backup.verify(|position| show(&mut progress, "Checking", &position))?;
    drop(progress);
    let Manifest { release, taken_at, identity, master_key, .. } = backup.manifest;
    say(format!(
        "The backup is whole: {}, as of {}, written by Hookstead {release}.",
        size(bytes),
        taken_at.format("%F %T UTC")
    ));
    let (source, key) = match (master_key_file, env::var(MASTER_KEY), master_key) {
        (Some(file), ..) => (
            file.display().to_string(),
            fs::read_to_string(file).with_context(|| format!("could not read {}", file.display()))?,
        ),
        (None, Ok(key), _) => (MASTER_KEY.to_owned(), key),
        (None, _, Some(key)) => ("the backup itself".to_owned(), key.expose().to_owned()),
        (None, _, None) => {
            say("A restore also needs its master key. To check your copy, add --master-key-file.");
            return Ok(());
        }
    };
    let keys = key.parse().map_err(|why| anyhow!("the key in {source} {why}"))?;
    ensure!(identity.opens_with(&Sealer::new(&keys)), "the key in {source} does not open it");
    say(format!("The key in {source} opens it."));
    Ok(())
}

pub(crate) async fn run(options: Options) -> anyhow::Result<()> {
    if let Some(Action::Verify { file, master_key_file }) = &options.action {
        return verify(file, master_key_file.as_deref())
            .with_context(|| format!("could not verify {}", file.display()));
    }
    let file = options.file.as_deref().context("name a file")?;
    let to_stdout = file == Path::new("-");
    let written = if to_stdout {
        ensure!(!io::stdout().is_terminal(), "a backup is not for a terminal. Name a file, or pipe it");
        write(&options, io::stdout()).await?
    } else {
        write_file(&options, file).await.with_context(|| format!("could not back up to {}", file.display()))?
    };
    let tell = if to_stdout { remark } else { say };
    tell(format!("Backed up {}, as of {}.", size(written.bytes), written.manifest.taken_at.format("%F %T UTC")));
    if let lost @ 1.. = written.lost_blocks {
        tell(format!(
            "The archive has lost {lost} of its blocks, so the backup lacks their bodies too. Keep an older backup."
        ));
    }
    tell(match (&written.manifest.master_key, &written.manifest.master_key_file) {
        (Some(_), _) => "The backup holds the master key, so whoever can read it can read every secret.".to_owned(),
        (None, file) => format!(
            "The backup does not hold the master key, and cannot be restored without it. Keep a copy of {} on another \
             machine, apart from the backups.",
            file.as_deref().unwrap_or(MASTER_KEY)
        ),
    });
    Ok(())
}

/// The file gets its name only once it is whole and on disk. Only its owner can read it.
async fn write_file(options: &Options, file: &Path) -> anyhow::Result<Written> {
    let path = std::path::absolute(file)?;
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
            let key = key_record(options, &location, &Identity::read(db).await?)?;
            Ok(backup::write(db, key, options.archive.url()?, output, |position| {
                show(&mut progress, "Backing up", &position)
            })
            .await?)
        })
        .await
}

fn key_record(options: &Options, location: &Location, identity: &Identity) -> anyhow::Result<KeyRecord> {
    // A `master.key` that has since been rotated away would only mislead.
    let in_file = || {
        let Location::DataDir(path) = location else { return None };
        let key = DataDir::master_key_text(path).ok()?;
        let file = std::path::absolute(DataDir::master_key_path(path)).ok()?.display().to_string();
        identity.opens_with(&Sealer::new(&key.expose().parse().ok()?)).then_some((key, file))
    };
    let (key, file) = in_file().unzip();
    ensure!(
        key.is_some() || !options.with_master_key,
        "--with-master-key needs a data directory whose master.key opens its database. A key from {MASTER_KEY} is never put in"
    );
    Ok(KeyRecord { key: key.filter(|_| options.with_master_key), file })
}

pub(super) fn show(progress: &mut Progress, doing: &str, Position { table, number, tables, bytes }: &Position) {
    if progress.is_due() {
        progress.show(format!("{doing} table {number} of {tables}, {table}: {} so far", size(*bytes)));
    }
}
