use std::{
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, bail, ensure};
use backup::{Backup, Manifest, Restored};
use database::{DataDir, EmbeddedError, MasterKeys, Sealer};
use domain::{Clock, Secret};
use nix::unistd::Uid;
use sqlx::PgConnection;

use super::backup::{Input, open, show};
use crate::{
    location::{Location, with_connection, with_embedded},
    storage::{self, MASTER_KEY},
    terminal::{Progress, say},
};

#[derive(clap::Args)]
pub struct Options {
    /// What `hookstead backup` wrote, or - for standard input
    file: PathBuf,

    /// Your copy of master.key, which goes into the new data directory. Or set HOOKSTEAD_MASTER_KEY
    #[arg(long, value_name = "FILE")]
    master_key_file: Option<PathBuf>,

    /// Print the key in a backup that was made --with-master-key, and restore nothing
    #[arg(long)]
    print_master_key: bool,

    #[command(flatten)]
    storage: storage::Options,
}

/// A master key that is at hand.
struct Candidate {
    keys: MasterKeys,
    /// For messages.
    source: String,
    /// Its text, if the new installation would not find it where it is.
    to_keep: Option<Secret>,
}

pub(crate) async fn run(options: Options) -> anyhow::Result<()> {
    let backup = open(&options.file).with_context(|| format!("could not read {}", options.file.display()))?;
    if options.print_master_key {
        say(backup.manifest.master_key.context("the backup does not hold the master key")?.expose());
        return Ok(());
    }
    backup.manifest.identity.check_schema()?;
    let (taken_at, given) = (backup.manifest.taken_at.format("%F %T UTC"), given_key(&options)?);
    let location = options.storage.location()?;
    let key_advice = match (&location, &given) {
        (Location::External(_), None) => Some("to the key that --print-master-key shows".to_owned()),
        (Location::External(_), Some(Candidate { to_keep: Some(_), source, .. })) => {
            Some(format!("to what {source} holds"))
        }
        (_, Some(Candidate { to_keep: None, .. })) => Some("as it is now".to_owned()),
        _ => None,
    };
    let restored = match location {
        Location::DataDir(path) => into_data_dir(backup, &path, given).await,
        Location::External(url) => {
            let restore = async |db: &mut PgConnection| {
                backup::ensure_no_installation(db).await?;
                key_to_keep(&backup.manifest, given.as_ref())?;
                load(backup, db).await
            };
            with_connection(&url.connect_options()?, restore).await
        }
    };
    let restored = restored.context("nothing was restored")?;
    say(format!("Restored {} rows, as of {taken_at}.", restored.rows));
    restored.left_out.iter().for_each(|table| say(format!("Left out the table {table}, which is not Hookstead's.")));
    if let Some(how) = key_advice {
        say(format!("To serve it, set {MASTER_KEY} {how}."));
    }
    say(
        "What was erased since then is back. Once it runs, apply the receipts of those erasures with `hookstead receipts apply`.",
    );
    say("Stop the installation that it came from before you start this one, or both will deliver what was pending.");
    Ok(())
}

fn given_key(options: &Options) -> anyhow::Result<Option<Candidate>> {
    let Some(file) = &options.master_key_file else {
        return Ok(options.storage.master_keys()?.map(|keys| Candidate {
            keys,
            source: MASTER_KEY.into(),
            to_keep: None,
        }));
    };
    let source = file.display().to_string();
    let text = fs::read_to_string(file).with_context(|| format!("could not read {source}"))?;
    let keys = text.parse().map_err(|why| anyhow!("the key in {source} {why}"))?;
    Ok(Some(Candidate { keys, source, to_keep: Some(text.parse()?) }))
}

async fn into_data_dir(backup: Backup<Input>, path: &Path, given: Option<Candidate>) -> anyhow::Result<Restored> {
    ensure!(
        !Uid::effective().is_root() || fs::metadata(path).ok().is_none_or(|folder| folder.uid() == 0),
        "{} belongs to another user, who could not read what root writes. Restore as that user",
        path.display()
    );
    let data_dir = DataDir::lock(path).map_err(|error| match error {
        EmbeddedError::InUse(path) => {
            anyhow!("Hookstead is running on {}, and a restore never overwrites. Give a new --data-dir", path.display())
        }
        error => error.into(),
    })?;
    let key_file = DataDir::master_key_path(path);
    let present = match given {
        Some(given) => Some(given),
        None if key_file.exists() => Some(Candidate {
            keys: DataDir::master_keys_in(path)?,
            source: key_file.display().to_string(),
            to_keep: None,
        }),
        None => None,
    };
    let settle_key = |manifest: &Manifest| match key_to_keep(manifest, present.as_ref())? {
        Some(key) => Ok(DataDir::keep_master_key(path, &key)?),
        None => anyhow::Ok(()),
    };
    // As at a first start, a new data directory gets its key before its database. An existing database is first checked
    // to be empty.
    let is_new = !DataDir::has_database(path)?;
    if is_new {
        settle_key(&backup.manifest)?;
    }
    with_embedded(data_dir, async |db| {
        backup::ensure_no_installation(db).await?;
        if !is_new {
            settle_key(&backup.manifest)?;
        }
        load(backup, db).await
    })
    .await
}

/// Checks the key that the new installation will have. Gives its text, if that has to be stored for it.
fn key_to_keep(manifest: &Manifest, present: Option<&Candidate>) -> anyhow::Result<Option<Secret>> {
    let needed = match &manifest.master_key_file {
        Some(file) => format!("the key that was in {file} when it was taken"),
        None => "the key that was in use when it was taken".to_owned(),
    };
    match (present, &manifest.master_key) {
        (Some(key), _) if manifest.identity.opens_with(&Sealer::new(&key.keys)) => Ok(key.to_keep.clone()),
        (Some(Candidate { source, .. }), Some(_)) => {
            bail!("{source} is not this backup's master key. The backup holds its own, which --print-master-key shows")
        }
        (Some(Candidate { source, .. }), None) => bail!("{source} is not this backup's master key. Give {needed}"),
        (None, Some(key)) => Ok(Some(key.clone())),
        (None, None) => bail!("the backup needs {needed}. Name your copy with --master-key-file, or set {MASTER_KEY}"),
    }
}

async fn load(backup: Backup<Input>, db: &mut PgConnection) -> anyhow::Result<Restored> {
    let mut progress = Progress::default();
    Ok(backup.restore(db, Clock::default().now(), |position| show(&mut progress, "Restoring", &position)).await?)
}
