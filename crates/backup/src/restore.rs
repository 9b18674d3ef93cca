use std::io::Read;

use database::schema;
use domain::{AccountId, AuditId, Timestamp};
use sqlx::{Connection, PgConnection, migrate::Migrate};

use crate::{
    BackupError, Manifest, Position, Result, catalogue,
    frames::Reader,
    identity::MIGRATOR,
    manifest::Table,
    session::{SETTINGS, execute},
};

const MOST_MANIFEST_BYTES: usize = 16 << 20;

/// A backup whose manifest has been read.
pub struct Backup<R> {
    pub manifest: Manifest,
    file: Reader<R>,
}

#[derive(Default)]
pub struct Restored {
    pub rows: u64,
    /// Tables that shared the schema and are not Hookstead's.
    pub left_out: Vec<String>,
}

impl<R: Read> Backup<R> {
    pub fn open(input: R) -> Result<Self> {
        let (mut file, mut json) = (Reader::start(input)?, Vec::new());
        while let Some(data) = file.next_data()? {
            json.extend(data);
            if json.len() > MOST_MANIFEST_BYTES {
                return Err(file.damaged());
            }
        }
        Ok(Self { manifest: serde_json::from_slice(&json).map_err(|_| file.damaged())?, file })
    }

    /// Restores all of it or nothing, at the backup's own schema version. A node's start migrates on from there.
    pub async fn restore(
        mut self,
        db: &mut PgConnection,
        now: Timestamp,
        mut report: impl FnMut(Position),
    ) -> Result<Restored> {
        self.manifest.identity.check_schema()?;
        let mut tx = db.begin().await?;
        execute(&mut tx, SETTINGS).await?;
        let schema = schema::enter_or_create(&mut tx).await?;
        if schema.has_installation {
            return Err(BackupError::NotEmpty(schema.name));
        }
        let ours = create_empty_tables(&mut tx, &self.manifest).await?;

        let suspensions = catalogue::suspensions(&mut tx).await?;
        for rule in &suspensions {
            execute(&mut tx, &rule.suspend).await?;
        }
        let restored = self.load(&mut tx, &ours, &mut report).await?;
        for rule in &suspensions {
            execute(&mut tx, &rule.resume).await?;
        }
        set_sequences(&mut tx, &self.manifest).await?;
        note_in_audit_logs(&mut tx, &self.manifest, now).await?;
        execute(&mut tx, &format!("ANALYZE {}", catalogue::names(&ours))).await?;
        tx.commit().await?;
        Ok(restored)
    }

    /// Reads the whole file as a restore would, and returns its size. It needs no database.
    pub fn verify(&mut self, mut report: impl FnMut(Position)) -> Result<u64> {
        self.manifest.identity.check_schema()?;
        let tables = self.manifest.tables.len();
        for (table, number) in self.manifest.tables.iter().zip(1..) {
            while self.file.next_data()?.is_some() {
                report(Position { table: &table.name, number, tables, bytes: self.file.bytes });
            }
        }
        self.file.expect_end().map(|()| self.file.bytes)
    }

    /// A name from the file reaches a statement only if the catalogue has the same one.
    async fn load(
        &mut self,
        db: &mut PgConnection,
        ours: &[Table],
        report: &mut impl FnMut(Position),
    ) -> Result<Restored> {
        let (mut restored, tables) = (Restored::default(), self.manifest.tables.len());
        for (table, number) in self.manifest.tables.iter().zip(1..) {
            if !ours.contains(table) {
                while self.file.next_data()?.is_some() {}
                restored.left_out.push(table.name.clone());
                continue;
            }
            let copy = format!("COPY {} ({}) FROM STDIN (FORMAT binary)", table.name, table.column_list());
            let mut copy = db.copy_in_raw(&copy).await?;
            while let Some(data) = self.file.next_data()? {
                copy.send(data).await?;
                report(Position { table: &table.name, number, tables, bytes: self.file.bytes });
            }
            restored.rows += copy.finish().await?;
        }
        self.file.expect_end().map(|()| restored)
    }
}

/// The record of the migrations is a table like any other, and comes from the backup.
async fn create_empty_tables(db: &mut PgConnection, manifest: &Manifest) -> Result<Vec<Table>> {
    db.ensure_migrations_table(&MIGRATOR.table_name).await.map_err(sqlx::Error::from)?;
    for migration in MIGRATOR.iter().take_while(|migration| migration.version <= manifest.identity.schema_version()) {
        execute(db, migration.sql.as_str()).await?;
    }
    let tables = catalogue::tables(db).await?;
    if let Some(table) = tables.iter().find(|table| !manifest.tables.contains(table)) {
        return Err(BackupError::OtherColumns(table.name.clone()));
    }
    // Migrations insert rows of their own, such as the first plans.
    execute(db, &format!("TRUNCATE {}", catalogue::names(&tables))).await?;
    Ok(tables)
}

async fn set_sequences(db: &mut PgConnection, manifest: &Manifest) -> sqlx::Result<()> {
    for ours in catalogue::sequences(db).await? {
        if let Some(value) =
            manifest.sequences.iter().find(|saved| saved.name == ours.name).and_then(|it| it.last_value)
        {
            execute(db, &format!("SELECT setval($name${}$name$, {value})", ours.name)).await?;
        }
    }
    Ok(())
}

/// Each account is told too, since what it did after the backup is undone. These columns are in every storage format.
async fn note_in_audit_logs(db: &mut PgConnection, manifest: &Manifest, now: Timestamp) -> sqlx::Result<()> {
    // An id begins with its time, and ends with random digits.
    let time_part = &AuditId::at(now).uuid().simple().to_string()[..17];
    let (after, operators) = (serde_json::json!({"backup_taken_at": manifest.taken_at}), AccountId::OPERATORS.uuid());
    let insert = format!(
        "
        INSERT INTO audit_log (id, account_id, at, actor_kind, action, after)
        SELECT ('{time_part}' || left(md5(random()::text), 15))::uuid, id, '{now}', 'system', 'installation.restored', '{after}'
        FROM (SELECT id FROM accounts WHERE id <> '{operators}' UNION ALL SELECT NULL) AS logs
        "
    );
    execute(db, &insert).await
}
