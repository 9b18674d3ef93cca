use std::time::Duration;

use domain::Secret;
use sqlx::{Connection, PgConnection, migrate::MigrateError};
use uuid::Uuid;

use crate::{Database, Place, SealError, Sealer};

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const OLDEST_POSTGRESQL: u32 = 15;
const INSTALLATION: Place = Place { table: "installation", owner: Uuid::nil(), id: Uuid::nil() };

#[derive(Debug, thiserror::Error)]
pub enum PrepareError {
    #[error("could not connect to the database: {0}. Check --database-url, and that the server is running")]
    Unreachable(sqlx::Error),
    #[error("the database is PostgreSQL {0}. Upgrade it to {OLDEST_POSTGRESQL} or later")]
    ServerTooOld(u32),
    #[error("the database's encoding is {0}. Create one with ENCODING 'UTF8', so that it can hold any name")]
    NotUnicode(String),
    #[error("a newer Hookstead has migrated this database (to version {0}). Run that release or a later one")]
    SchemaTooNew(i64),
    #[error(
        "the master key does not match this database. Set HOOKSTEAD_MASTER_KEY to the key that the database was \
         created with; to change keys, give the new one and the old one with a comma between"
    )]
    WrongMasterKey,
    #[error("could not migrate the database: {0}")]
    Migration(MigrateError),
    #[error("could not prepare the database: {0}")]
    Other(sqlx::Error),
}

/// Migrates the database and checks that the master key is its own. Any number of nodes may do so at once.
///
/// Returns the installation's own secret, which all its nodes share.
pub async fn prepare(database: &Database, sealer: &Sealer) -> Result<Secret, PrepareError> {
    let mut db = database.connect(CONNECT_LIMIT).await.map_err(PrepareError::Unreachable)?;
    check_server(&mut db).await?;
    sqlx::migrate!("../../migrations").run_direct(None, &mut db, false).await.map_err(|error| match error {
        MigrateError::VersionMissing(version) => PrepareError::SchemaTooNew(version),
        error => PrepareError::Migration(error),
    })?;
    let sealed = installation_secret(&mut db, sealer).await.map_err(PrepareError::Other)?;
    db.close().await.map_err(PrepareError::Other)?;
    sealer.open(INSTALLATION, &sealed).map_err(|_: SealError| PrepareError::WrongMasterKey)
}

async fn check_server(db: &mut PgConnection) -> Result<(), PrepareError> {
    if let Some(major) = db.server_version_num().map(|version| version / 10_000)
        && major < OLDEST_POSTGRESQL
    {
        return Err(PrepareError::ServerTooOld(major));
    }
    let encoding = sqlx::query_scalar!(r#"SELECT current_setting('server_encoding') AS "encoding!""#);
    match encoding.fetch_one(db).await.map_err(PrepareError::Other)? {
        // SQL_ASCII passes bytes through, which serves as well.
        encoding if encoding == "UTF8" || encoding == "SQL_ASCII" => Ok(()),
        encoding => Err(PrepareError::NotUnicode(encoding)),
    }
}

async fn installation_secret(db: &mut PgConnection, sealer: &Sealer) -> sqlx::Result<Vec<u8>> {
    let ours = sealer.seal(INSTALLATION, &Secret::random_signing_key());
    sqlx::query!("INSERT INTO installation (sealed) VALUES ($1) ON CONFLICT DO NOTHING", ours)
        .execute(&mut *db)
        .await?;
    sqlx::query_scalar!("SELECT sealed FROM installation").fetch_one(db).await
}
