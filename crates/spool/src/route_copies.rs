//! A sealed copy of every account's routes, one file for each, which follows the database while that is there.

use std::{
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use database::{Binding, Database, Error, OwnConnection};
use domain::{AccountId, AccountScope, EndpointId, SystemScope};
use fairness::{ByteCache, byte_cache};
use parking_lot::Mutex;
use tenant_config::{
    Installation, TokenHash,
    endpoints::{
        route_copies::{self, RouteCopies},
        routes::Route,
    },
};
use tokio::{task::spawn_blocking, time::sleep};

use crate::log::{files_in, replace_file, unless_gone};

const EXTENSION: &str = "routes";
const POLL: Duration = Duration::from_millis(250);
const RETRY_PAUSE: Duration = Duration::from_secs(1);
const STATEMENT_LIMIT: Duration = Duration::from_secs(10);
const CACHE_BYTES: u64 = 16 << 20;

pub(crate) struct Copies {
    dir: PathBuf,
    installation: Installation,
    system: SystemScope,
    index: Mutex<Index>,
    /// By endpoint and configuration version.
    opened: ByteCache<(EndpointId, i64), Arc<Route>>,
}

#[derive(Default)]
struct Index {
    owners: HashMap<TokenHash, (AccountScope, EndpointId)>,
    /// Each account's configuration version and tokens.
    accounts: HashMap<AccountScope, (i64, Vec<TokenHash>)>,
}

impl Index {
    fn set(&mut self, scope: AccountScope, copies: Option<&RouteCopies>) {
        for token in self.accounts.remove(&scope).into_iter().flat_map(|(_, tokens)| tokens) {
            self.owners.remove(&token);
        }
        if let Some(copies) = copies {
            self.owners.extend(copies.tokens().map(|(token, endpoint)| (token, (scope, endpoint))));
            self.accounts.insert(scope, (copies.config_version(), copies.tokens().map(|(token, _)| token).collect()));
        }
    }

    fn version_of(&self, scope: AccountScope) -> Option<i64> {
        self.accounts.get(&scope).map(|&(version, _)| version)
    }
}

impl Copies {
    /// Seals again any file whose master key is being retired.
    pub(crate) fn open(dir: PathBuf, installation: Installation, system: SystemScope) -> io::Result<Self> {
        fs::create_dir_all(&dir)?;
        let copies = Self { dir, installation, system, index: Mutex::default(), opened: byte_cache(CACHE_BYTES) };
        for path in files_in(&copies.dir, EXTENSION)? {
            let scope = path
                .file_stem()
                .and_then(|stem| stem.to_str()?.parse::<AccountId>().ok())
                .map(|id| system.scope_of(id));
            match scope.and_then(|scope| Some((scope, copies.read(scope)?))) {
                Some((scope, its)) if copies.is_under_first_key(&path) => copies.index.lock().set(scope, Some(&its)),
                Some((scope, its)) => copies.write(scope, Some(&its))?,
                None => tracing::warn!(file = %path.display(), "a copy of an account's routes cannot be opened"),
            }
        }
        Ok(copies)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.index.lock().accounts.is_empty()
    }

    /// The token's route as the copy has it, or `cached` if that is newer than the copy.
    pub(crate) async fn find(self: &Arc<Self>, token: TokenHash, cached: Option<Arc<Route>>) -> Option<Arc<Route>> {
        let (scope, endpoint, version) = {
            let index = self.index.lock();
            if cached.as_ref().is_some_and(|route| Some(route.config_version) >= index.version_of(route.scope)) {
                return cached;
            }
            let &(scope, endpoint) = index.owners.get(&token)?;
            (scope, endpoint, index.version_of(scope)?)
        };
        let copies = self.clone();
        let open = async move {
            let route = spawn_blocking(move || copies.read(scope)?.into_route(scope, endpoint)).await.ok().flatten();
            route.map(Arc::new).map(|route| (route.clone(), route.bytes)).ok_or(())
        };
        self.opened.get_or_insert_async(&(endpoint, version), open).await.ok().map(|(route, _)| route)
    }

    pub(crate) async fn follow(self: Arc<Self>, database: Database) {
        let (mut connection, mut copied, mut is_failing) = (OwnConnection::new(&database), None, false);
        loop {
            let result = self.catch_up(&mut connection, &mut copied).await;
            if let (Err(error), false) = (&result, is_failing) {
                tracing::warn!(%error, "could not bring the spool's copy of the routes up to date");
            }
            is_failing = result.is_err();
            sleep(if is_failing { RETRY_PAUSE } else { POLL }).await;
        }
    }

    /// `copied` is the checksum as of the last time that every account was copied.
    async fn catch_up(
        self: &Arc<Self>,
        connection: &mut OwnConnection,
        copied: &mut Option<Option<String>>,
    ) -> database::Result<()> {
        let checksum =
            Some(connection.run(STATEMENT_LIMIT, async |db| route_copies::checksum(db, self.system).await).await?);
        if checksum == *copied {
            return Ok(());
        }
        let versions = connection.run(STATEMENT_LIMIT, async |db| route_copies::config_versions(db, self.system).await);
        let mut result = Ok(());
        for scope in self.outdated(&versions.await?.into_iter().collect()) {
            // One account that cannot be read must not keep the others' copies old.
            match self.copy(connection, scope).await {
                Err(error) if error.is_transient() => return Err(error),
                copied => result = result.and(copied),
            }
        }
        result.map(|()| *copied = checksum)
    }

    fn outdated(&self, versions: &HashMap<AccountScope, i64>) -> Vec<AccountScope> {
        let index = self.index.lock();
        let changed = versions.iter().filter(|&(&scope, &version)| index.version_of(scope) != Some(version));
        let purged = index.accounts.keys().filter(|scope| !versions.contains_key(scope));
        changed.map(|(scope, _)| scope).chain(purged).copied().collect()
    }

    async fn copy(self: &Arc<Self>, connection: &mut OwnConnection, scope: AccountScope) -> database::Result<()> {
        let tenant = self.installation.tenant(scope);
        let (routes, this) =
            (connection.run(STATEMENT_LIMIT, async |db| RouteCopies::load(db, tenant).await).await?, self.clone());
        spawn_blocking(move || this.write(scope, routes.as_ref())).await?.map_err(|error| Error::Other(error.into()))
    }

    fn write(&self, scope: AccountScope, routes: Option<&RouteCopies>) -> io::Result<()> {
        match routes {
            Some(routes) => replace_file(&self.path_of(scope), &self.installation.sealer.seal(binding(scope), routes))?,
            None => drop(unless_gone(fs::remove_file(self.path_of(scope)))?),
        }
        self.index.lock().set(scope, routes);
        Ok(())
    }

    fn is_under_first_key(&self, path: &Path) -> bool {
        fs::read(path).is_ok_and(|sealed| sealed.starts_with(self.installation.sealer.stamp()))
    }

    fn read(&self, scope: AccountScope) -> Option<RouteCopies> {
        self.installation.sealer.open(binding(scope), &fs::read(self.path_of(scope)).ok()?).ok()
    }

    fn path_of(&self, scope: AccountScope) -> PathBuf {
        self.dir.join(format!("{}.{EXTENSION}", scope.account_id()))
    }
}

fn binding(scope: AccountScope) -> Binding {
    Binding { table: "spool routes", owner: scope.uuid(), id: scope.uuid() }
}
