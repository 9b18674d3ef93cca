use std::{fmt, num::NonZero, sync::Arc, sync::LazyLock, thread, time::Duration};

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use domain::{Secret, as_text};
use serde::{Deserialize, Deserializer, de};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

use crate::{ConfigError, Result};

const LEAST_CHARS: usize = 8;
const MOST_BYTES: usize = 1024;
const LONGEST_QUEUE: Duration = Duration::from_secs(15);

/// Checked when the user does not exist, so that the answer takes as long as when they do.
static DECOY: LazyLock<String> = LazyLock::new(|| hash_now(Secret::random_token("").expose()));

/// Exactly as it was typed: spaces count.
#[derive(Clone)]
pub struct Password(String);

impl Password {
    pub fn new(typed: String) -> Result<Self, domain::Invalid> {
        if typed.len() > MOST_BYTES {
            return Err(domain::Invalid(format!("must be at most {MOST_BYTES} bytes")));
        }
        Ok(Self(typed))
    }

    /// For a password that is being chosen.
    pub fn long_enough(self, field: &str) -> Result<Self> {
        if self.0.chars().count() < LEAST_CHARS {
            return Err(ConfigError::invalid(field, format!("must have at least {LEAST_CHARS} characters")));
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for Password {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Password(..)")
    }
}

as_text!(@schema Password, |schema| schema.max_length(Some(MOST_BYTES)));

/// An argon2id hash takes 19 MiB and a core. This lets few run at once, so that sign-ins cannot slow ingest.
pub struct Hasher(Arc<Semaphore>);

impl Default for Hasher {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(thread::available_parallelism().map_or(1, NonZero::get).div_ceil(4))))
    }
}

impl Hasher {
    /// `None` if too many are waiting.
    pub async fn turn(&self) -> Option<Turn> {
        Some(Turn(Arc::new(timeout(LONGEST_QUEUE, self.0.clone().acquire_owned()).await.ok()?.ok()?)))
    }
}

pub struct Turn(Arc<OwnedSemaphorePermit>);

impl Turn {
    pub async fn hash(&self, password: Password) -> String {
        self.run(move || hash_now(&password.0)).await
    }

    pub async fn verify(&self, password: Password, hash: Option<String>) -> bool {
        self.run(move || {
            let decoy = DECOY.as_str();
            let parsed = PasswordHash::new(hash.as_deref().unwrap_or(decoy));
            parsed.is_ok_and(|parsed| Argon2::default().verify_password(password.0.as_bytes(), &parsed).is_ok())
        })
        .await
    }

    /// The thread keeps the turn, since it runs on even if the request is reset.
    async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> T {
        let turn = self.0.clone();
        tokio::task::spawn_blocking(move || (work(), turn).0).await.expect("hashing does not panic")
    }
}

fn hash_now(password: &str) -> String {
    Argon2::default().hash_password(password.as_bytes()).expect("a password is far below argon2's limit").to_string()
}
