use std::{
    fs::{self, File},
    io::{self, Read},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, bail, ensure};
use backup::{Backup, Manifest, Restored};
use database::{DataDir, EmbeddedError, MasterKeys, Sealer};
use domain::Secret;
use nix::unistd::Uid;
use sqlx::PgConnection;

use super::backup::show;
use crate::{
    location::{Location, with_connection, with_embedded},
    storage::{self, MASTER_KEY},
    terminal::{Progress, say},
};

type Input = Box<dyn Read>;

#[derive(clap::Args)]
pub struct Options {
    /// What `hookstead backup` wrote, or - for standard input
    file: PathBuf,

    /// Print the master key that the backup holds, and restore nothing
    #[arg(long)]
    print_master_key: bool,

    #[command(flatten)]
    storage: storage::Options,
}

pub(crate) async fn run(options: Options) -> anyhow::Result<()> {
    let backup = open(&options.file).with_context(|| format!("could not read {}", options.file.display()))?;
    if options.print_master_key {
        say(backup.manifest.master_key.context("the backup does not hold the master key")?.expose());
        return Ok(());
    }
    backup.manifest.identity.check_schema()?;
    let (taken_at, given) = (backup.manifest.taken_at.format("%F %T UTC"), options.storage.master_keys()?);
    let location = options.storage.location()?;
    let needs_key_advice = given.is_none() && matches!(location, Location::External(_));
    let restored = match location {
        Location::DataDir(path) => into_data_dir(backup, &path, given).await,
        Location::External(database) => {
            let restore = async |db: &mut PgConnection| {
                backup::ensure_empty(db).await?;
                key_to_keep(&backup.manifest, given.map(|keys| (keys, MASTER_KEY.to_owned())))?;
                load(backup, db).await
            };
            with_connection(&database, restore).await
        }
    };
    let restored = restored.context("nothing was restored")?;
    say(format!("Restored {} rows, as of {taken_at}.", restored.rows));
    restored.left_out.iter().for_each(|table| say(format!("Left out the table {table}, which is not Hookstead's.")));
    if needs_key_advice {
        say(format!("Serving needs {MASTER_KEY}. Add --print-master-key to this command to see it."));
    }
    say("Stop the installation that it came from before you start this one, or both will deliver what was pending.");
    Ok(())
}

fn open(path: &Path) -> anyhow::Result<Backup<Input>> {
    Ok(Backup::open(if path == "-" { Box::new(io::stdin()) as Input } else { Box::new(File::open(path)?) })?)
}

async fn into_data_dir(backup: Backup<Input>, path: &Path, given: Option<MasterKeys>) -> anyhow::Result<Restored> {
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
        Some(keys) => Some((keys, MASTER_KEY.to_owned())),
        None if key_file.exists() => Some((DataDir::master_keys_in(path)?, key_file.display().to_string())),
        None => None,
    };
    let settle_key = |manifest: &Manifest| match key_to_keep(manifest, present.clone())? {
        Some(key) => Ok(DataDir::keep_master_key(path, &key)?),
        None => anyhow::Ok(()),
    };
    // As at a first start, the key is there before the database is. One that is there already is first judged empty.
    let is_new = !DataDir::has_database(path)?;
    if is_new {
        settle_key(&backup.manifest)?;
    }
    with_embedded(data_dir, async |db| {
        backup::ensure_empty(db).await?;
        if !is_new {
            settle_key(&backup.manifest)?;
        }
        load(backup, db).await
    })
    .await
}

/// Checks the key that the new installation will have. Gives the backup's own, if there is no other.
fn key_to_keep(manifest: &Manifest, present: Option<(MasterKeys, String)>) -> anyhow::Result<Option<Secret>> {
    match (present, &manifest.master_key) {
        (Some((keys, _)), _) if manifest.identity.opens_with(&Sealer::new(&keys)) => Ok(None),
        (Some((_, source)), Some(_)) => {
            bail!("{source} is not this backup's master key. The backup holds its own, which --print-master-key shows")
        }
        (Some((_, source)), None) => {
            bail!("{source} is not this backup's master key. Give the key that was in use when it was taken")
        }
        (None, Some(key)) => Ok(Some(key.clone())),
        (None, None) => {
            bail!("the backup does not hold the master key. Set {MASTER_KEY} to the one in use when it was taken")
        }
    }
}

async fn load(backup: Backup<Input>, db: &mut PgConnection) -> anyhow::Result<Restored> {
    let mut progress = Progress::default();
    Ok(backup.restore(db, |position| show(&mut progress, "Restoring", &position)).await?)
}
