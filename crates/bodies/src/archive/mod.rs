//! Object storage for old blocks, each at `<prefix>/<the installation's folder>/<account>/<block>`.
//!
//! The folder holds a marker. Without it, a missing object only shows that this is the wrong bucket or that a disk is not
//! mounted, which is a reason to wait. With it, the object is lost.

mod url;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use database::{Error, Result};
use domain::AccountId;
use object_store::{ObjectStoreExt, path::Path};
use parking_lot::Mutex;
use tokio::time::timeout;
use uuid::Uuid;

pub use self::url::ArchiveUrl;

const MARKER: &str = "hookstead-archive";
const MARKER_TEXT: &str = "Hookstead keeps the bodies of events in this folder. Change nothing in it.\n";
/// A read may happen in a transaction, which the database ends after ten idle seconds.
const READ_LIMIT: Duration = Duration::from_secs(8);
const PROBE_GAP: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Archive {
    url: ArchiveUrl,
    folder: Uuid,
    outage: Arc<Mutex<Option<Outage>>>,
}

struct Outage {
    cause: String,
    probed_at: Instant,
}

impl Archive {
    pub const UPLOAD_LIMIT: Duration = Duration::from_secs(30);

    pub fn new(url: ArchiveUrl, folder: Uuid) -> Self {
        Self { url, folder, outage: Arc::default() }
    }

    /// Whether the last request got an answer.
    pub fn is_up(&self) -> bool {
        self.outage.lock().is_none()
    }

    /// Gives `None` if the archive is there and the block is not. During an outage it fails at once, so that reads
    /// which would hang do not take the place of other work.
    pub async fn get(&self, account: AccountId, block: Uuid) -> Result<Option<Vec<u8>>> {
        self.fail_in_outage()?;
        let path = self.path(account, block);
        let found = self.request(READ_LIMIT, async { self.url.store.get(&path).await?.bytes().await }).await?;
        if found.is_none() {
            self.confirm().await?;
        }
        Ok(found.map(Vec::from))
    }

    /// Once this returns, the block is durable.
    pub async fn put(&self, account: AccountId, block: Uuid, sealed: Vec<u8>) -> Result<()> {
        self.write(Self::UPLOAD_LIMIT, &self.path(account, block), sealed.into()).await?;
        self.confirm().await
    }

    pub async fn delete(&self, account: AccountId, block: Uuid) -> Result<()> {
        self.request(READ_LIMIT, self.url.store.delete(&self.path(account, block))).await?;
        self.delete_drafts(account, block).await;
        self.confirm().await
    }

    /// A node that dies while it writes a file leaves a numbered draft, which the library cannot name.
    async fn delete_drafts(&self, account: AccountId, block: Uuid) {
        let Some(root) = self.url.local_folder() else { return };
        for number in 1..=8 {
            let _ = tokio::fs::remove_file(root.join(format!("{}/{account}/{block}#{number}", self.folder))).await;
        }
    }

    /// Fails unless this installation's folder is there.
    pub async fn confirm(&self) -> Result<()> {
        if self.request(READ_LIMIT, self.url.store.head(&self.in_folder(MARKER))).await?.is_some() {
            *self.outage.lock() = None;
            return Ok(());
        }
        Err(self
            .failed(format!("it has no file {}/{MARKER}. Check the URL, and that its disk is mounted", self.folder)))
    }

    /// Only for an installation that has no archived block, since any that is not in this folder would count as lost.
    pub async fn create_marker(&self) -> Result<()> {
        self.write(READ_LIMIT, &self.in_folder(MARKER), MARKER_TEXT.into()).await
    }

    async fn write(&self, limit: Duration, path: &Path, bytes: Bytes) -> Result<()> {
        let written = self.request(limit, self.url.store.put(path, bytes.into())).await?;
        written.map(drop).ok_or_else(|| self.failed("the bucket does not exist".into()))
    }

    /// Gives `None` for "not found".
    async fn request<T>(
        &self,
        limit: Duration,
        request: impl Future<Output = object_store::Result<T>>,
    ) -> Result<Option<T>> {
        match timeout(limit, request).await {
            Ok(Ok(answer)) => Ok(Some(answer)),
            Ok(Err(object_store::Error::NotFound { .. })) => Ok(None),
            Ok(Err(error)) => Err(self.failed(error.to_string())),
            Err(_) => Err(self.failed("it did not answer in time".into())),
        }
    }

    fn failed(&self, cause: String) -> Error {
        let cause = format!("{}: {cause}", self.url);
        if self.outage.lock().replace(Outage { cause: cause.clone(), probed_at: Instant::now() }).is_none() {
            tracing::warn!(cause, "the archive is unavailable; what needs it will wait");
        }
        Error::ArchiveUnavailable(cause.into())
    }

    fn fail_in_outage(&self) -> Result<()> {
        let Some(outage) = &mut *self.outage.lock() else { return Ok(()) };
        if outage.probed_at.elapsed() > PROBE_GAP {
            outage.probed_at = Instant::now();
            let archive = self.clone();
            tokio::spawn(async move { archive.confirm().await });
        }
        Err(Error::ArchiveUnavailable(outage.cause.clone().into()))
    }

    fn in_folder(&self, name: &str) -> Path {
        self.url.prefix.clone().join(self.folder.to_string()).join(name)
    }

    fn path(&self, account: AccountId, block: Uuid) -> Path {
        self.in_folder(&account.to_string()).join(block.to_string())
    }
}
