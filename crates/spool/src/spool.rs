use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc,
    },
    time::Duration,
};

use admission::{Acknowledged, Reservation};
use database::Database;
use domain::{AccountScope, Secret, SystemScope};
use jobs::nodes::SpoolReport;
use parking_lot::Mutex;
use telemetry::metrics;
use tenant_config::{Installation, TokenHash, endpoints::routes::Route};
use tokio::{
    sync::{Notify, oneshot},
    time::{Instant, timeout_at},
};

use crate::{
    appender::{self, Append},
    log::{Log, Position, SEGMENT, SEGMENT_BYTES, files_in, replace_file, unless_gone},
    record::Record,
    route_copies::Copies,
    tally::Tally,
};

/// How long a request waits for the last of its endpoint's spooled ones, in place of joining them.
const WAIT_FOR_LAST: Duration = Duration::from_millis(500);
/// This file holds a hash that names the installation.
const OWNER: &str = "installation";
const ROUTES: &str = "routes";

#[derive(Debug, thiserror::Error)]
pub enum SpoolError {
    #[error("could not use the spool in {0}")]
    Io(PathBuf, #[source] io::Error),
    #[error("the spool in {0} is in use by a running node. Each node needs a --spool-dir of its own")]
    InUse(PathBuf),
    #[error(
        "the spool in {0} holds requests of another installation. Drain it into that one's database, or move it away"
    )]
    OtherInstallation(PathBuf),
}

pub struct Spool {
    dir: PathBuf,
    limit: u64,
    pub(crate) installation: Installation,
    pub(crate) system: SystemScope,
    pub(crate) log: Arc<Log>,
    /// All before this has been admitted.
    pub(crate) cursor: Mutex<Position>,
    pub(crate) tally: Mutex<Tally>,
    /// Told when requests have been written, and when they have been admitted.
    pub(crate) written: Notify,
    pub(crate) admitted: Notify,
    appender: mpsc::Sender<Append>,
    copies: Arc<Copies>,
    is_database_away: AtomicBool,
    is_disk_failing: AtomicBool,
    _lock: File,
}

impl Spool {
    /// Takes the folder for this process alone, and reads through all that it holds.
    pub fn open(
        dir: &Path,
        limit: u64,
        installation: Installation,
        system: SystemScope,
    ) -> Result<Arc<Self>, SpoolError> {
        let failed = |error| SpoolError::Io(dir.to_owned(), error);
        let folder = create_and_open(dir).map_err(failed)?;
        folder.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => SpoolError::InUse(dir.to_owned()),
            TryLockError::Error(error) => failed(error),
        })?;
        let (log, cursor) = Log::open(dir).map_err(failed)?;
        let (tally, log) = (count(&log, cursor, |at| log.note_damage(at)).map_err(failed)?, Arc::new(log));
        Ok(Arc::new(Self {
            dir: dir.to_owned(),
            limit,
            system,
            cursor: cursor.into(),
            tally: tally.into(),
            written: Notify::new(),
            admitted: Notify::new(),
            appender: appender::start(log.clone()).map_err(failed)?,
            copies: Copies::open(dir.join(ROUTES), installation.clone(), system).map_err(failed)?.into(),
            is_database_away: false.into(),
            is_disk_failing: false.into(),
            _lock: folder,
            installation,
            log,
        }))
    }

    /// Makes it the spool of the installation that has this secret. Another installation would know none of the
    /// requests' endpoints, and would drop them all.
    pub fn claim_for(&self, secret: &Secret) -> Result<(), SpoolError> {
        let (path, failed) = (self.dir.join(OWNER), |error| SpoolError::Io(self.dir.clone(), error));
        let ours = blake3::derive_key("hookstead spool owner", secret.expose().as_bytes());
        match unless_gone(fs::read(&path)).map_err(failed)? {
            Some(owner) if owner == ours => Ok(()),
            Some(_) if self.tally.lock().requests() > 0 => Err(SpoolError::OtherInstallation(self.dir.clone())),
            _ => replace_file(&path, &ours).map_err(failed),
        }
    }

    pub async fn keep_routes_copied(self: Arc<Self>, database: Database) {
        self.copies.clone().follow(database).await;
    }

    /// Whether it could verify any request with no database.
    pub fn knows_routes(&self) -> bool {
        !self.copies.is_empty()
    }

    /// The newest that this node knows of a token's route. `cached` is what it last read from the database.
    pub async fn route(&self, token: TokenHash, cached: Option<Arc<Route>>) -> Option<Arc<Route>> {
        self.copies.find(token, cached).await.filter(|route| route.answers_to(&token, self.installation.clock.now()))
    }

    pub fn is_database_away(&self) -> bool {
        self.is_database_away.load(Relaxed)
    }

    pub fn set_database_away(&self, is_away: bool) {
        match (self.is_database_away.swap(is_away, Relaxed), is_away) {
            (false, true) => tracing::warn!("the database is away, so verified requests go to the spool"),
            (true, false) => tracing::info!(spooled = self.tally.lock().requests(), "the database is back"),
            _ => {}
        }
    }

    /// Whether a request can go to the database without passing any of its endpoint's that are spooled. When few are
    /// left it waits for them, since a busy endpoint would otherwise always have some, and never leave the spool.
    pub async fn is_clear_for(&self, route: &Route) -> bool {
        let mut deadline = None;
        loop {
            let admitted = self.admitted.notified();
            {
                let tally = self.tally.lock();
                if !tally.holds_any_of(route.endpoint_id) {
                    return true;
                } else if tally.bytes_of(route.scope.account_id()) > SEGMENT_BYTES as u64 {
                    return false;
                }
            }
            if timeout_at(*deadline.get_or_insert_with(|| Instant::now() + WAIT_FOR_LAST), admitted).await.is_err() {
                return false;
            }
        }
    }

    /// Returns whether the request is on the disk. Its memory stays reserved until it has been written.
    pub async fn append(
        self: &Arc<Self>,
        scope: AccountScope,
        request: &Acknowledged,
        reservation: Reservation,
    ) -> bool {
        let record = Record::seal(&self.installation.sealer, scope.account_id(), request);
        let (label, frame) = (record.label, record.to_frame());
        drop(record);
        {
            let mut tally = self.tally.lock();
            if !tally.has_room(label, self.log.bytes(), self.limit) {
                metrics::spool_refused("full");
                return false;
            }
            tally.add(label);
            tally.unwritten_bytes += label.sealed_bytes;
        }
        let ((reply, answer), spool) = (oneshot::channel(), self.clone());
        let settle = move |is_written: bool| {
            let mut tally = spool.tally.lock();
            tally.unwritten_bytes -= label.sealed_bytes;
            if !is_written {
                tally.remove(label);
                metrics::spool_refused("disk");
            }
            drop((tally, reservation));
            spool.is_disk_failing.store(!is_written, Relaxed);
            spool.written.notify_one();
            let _ = reply.send(is_written);
        };
        let _ = self.appender.send((frame, Box::new(settle)));
        answer.await.unwrap_or(false)
    }

    /// Whether it has room for every account, and its last write succeeded.
    pub fn can_take_more(&self) -> bool {
        self.knows_routes() && !self.is_disk_failing.load(Relaxed) && self.log.bytes() < self.limit / 100 * 89
    }

    pub fn report(&self) -> SpoolReport {
        let (bytes, damaged, tally) = (self.log.bytes(), self.log.damage_notes(), self.tally.lock());
        SpoolReport { requests: tally.requests(), oldest_at: tally.oldest_at, bytes, limit_bytes: self.limit, damaged }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }
}

pub fn is_in(dir: &Path) -> bool {
    dir.join(ROUTES).is_dir() || files_in(dir, SEGMENT).is_ok_and(|segments| !segments.is_empty())
}

/// What a spool holds, whether or not a node is using it. It needs no master key, and changes nothing.
pub fn inspect(dir: &Path) -> Result<SpoolReport, SpoolError> {
    let read = || {
        let ((log, cursor), mut unnoted) = (Log::open(dir)?, 0);
        let tally = count(&log, cursor, |at| unnoted += u64::from(log.is_unnoted_damage(at)))?;
        let (requests, damaged) = (tally.requests(), log.damage_notes() + unnoted);
        Ok(SpoolReport { requests, oldest_at: tally.oldest_at, bytes: log.bytes(), damaged, ..SpoolReport::default() })
    };
    read().map_err(|error| SpoolError::Io(dir.to_owned(), error))
}

fn create_and_open(dir: &Path) -> io::Result<File> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
    File::open(dir.join(".."))?.sync_all()?;
    File::open(dir)
}

fn count(log: &Log, mut from: Position, mut on_damage: impl FnMut(Position)) -> io::Result<Tally> {
    let mut tally = Tally::default();
    while let Some(start) = log.next_from(from) {
        let batch = log.read(start)?;
        batch
            .payloads
            .iter()
            .filter_map(|(_, payload)| Record::from_payload(payload))
            .for_each(|it| tally.add(it.label));
        batch.damage.into_iter().for_each(&mut on_damage);
        from = batch.end;
    }
    Ok(tally)
}
