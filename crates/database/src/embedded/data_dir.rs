use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use super::{AtPath, EmbeddedError};
use crate::MasterKeys;

const MASTER_KEY: &str = "master.key";

pub(super) fn cluster_path(data_dir: &Path) -> PathBuf {
    data_dir.join("postgres")
}

/// The data directory, which this process has to itself. The lock ends with the process, however that ends.
pub struct DataDir {
    path: PathBuf,
    _lock: File,
}

impl DataDir {
    pub fn lock(path: &Path) -> Result<Self, EmbeddedError> {
        DirBuilder::new().recursive(true).mode(0o700).create(path).at(path)?;
        let path = path.canonicalize().at(path)?;
        let lock = File::create(path.join("lock")).at(&path)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(EmbeddedError::InUse(path)),
            Err(TryLockError::Error(error)) => Err(error).at(path),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The key in `master.key`, which is made only while there is no database that could need an older one.
    pub fn master_keys(&self) -> Result<MasterKeys, EmbeddedError> {
        let path = self.path.join(MASTER_KEY);
        if !path.exists() && !cluster_path(&self.path).exists() {
            self.write_durably(&path, &MasterKeys::generate()).at(&path)?;
        }
        Self::master_keys_in(&self.path)
    }

    /// For a command that runs beside the server.
    pub fn master_keys_in(data_dir: &Path) -> Result<MasterKeys, EmbeddedError> {
        let path = data_dir.join(MASTER_KEY);
        match fs::read_to_string(&path) {
            Ok(text) => text.parse().map_err(|_| EmbeddedError::NoMasterKey(path)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(EmbeddedError::NoMasterKey(path)),
            Err(error) => Err(error).at(path),
        }
    }

    fn write_durably(&self, path: &Path, line: &str) -> io::Result<()> {
        let draft = path.with_extension("new");
        let mut file = File::options().write(true).create(true).truncate(true).mode(0o600).open(&draft)?;
        writeln!(file, "{line}")?;
        file.sync_all()?;
        self.rename_durably(&draft, path)
    }

    pub(super) fn rename_durably(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)?;
        File::open(&self.path)?.sync_all()
    }
}
