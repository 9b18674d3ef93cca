//! Starts the roles that a node was given, and stops them in order.

use std::{
    env, io,
    net::{SocketAddr, TcpListener},
    path::PathBuf,
    sync::Arc,
};

use admission::{RejectionRunner, RequestVerifier};
use alerts::{Mailer, Outbox};
use anyhow::Context;
use bodies::{Bodies, FreshPayloads};
use clap::ValueEnum;
use database::Database;
use delivery::{CancellationRunner, ReplayRunner, RetryRunner};
use domain::{AddressPolicy, Clock, Email, SystemScope};
use identity::{
    links::{Link, Purpose},
    users,
};
use jobs::{Supervisor, Wakeups};
use packing::{Archiver, Packer};
use recovery::Recoverer;
use retention_policy::{ErasureRunner, Sweeper};
use spool::{Drainer, Spool};
use telemetry::FailedTasks;
use tenant_config::{Graces, Installation};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use transform::Scripts;

use super::{
    demo::Demo,
    http,
    options::{Options, Role},
    routes::{Parts, Routes},
    standby::Standby,
};
use crate::{storage::Storage, terminal::say};

const FRESH_PAYLOAD_BYTES: usize = 24 << 20;

pub(super) async fn run(
    options: Options,
    storage: &Storage,
    listener: TcpListener,
    clock: Clock,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    #[expect(clippy::disallowed_methods, reason = "background tasks work for all accounts")]
    let system = SystemScope::new_unchecked();
    let failed_tasks = FailedTasks::default();
    // These can be dropped at any moment, because all that they do is one statement or one transaction at a time.
    let mut background = Supervisor::new(failed_tasks.clone(), stop.clone());
    let tls = options.tls.start(&mut background).await?;
    let (database, local_url) = (&storage.database, local_url(listener.local_addr()?, tls.is_some()));
    let installation = Installation {
        clock: clock.clone(),
        sealer: storage.sealer.clone(),
        bodies: Bodies::default(),
        public_url: options.public_url.clone().unwrap_or_else(|| local_url.clone()),
        sends_mail: options.smtp_url.is_some(),
        graces: Graces { retention: options.retention_grace, backlog: options.backlog_grace },
    };
    if let Some(url) = &options.otlp_url {
        telemetry::traces::start(url, options.trace_share).context("--otlp-url")?;
    }
    let demo = options.demo.then(Demo::bind).transpose()?;
    let networks = options.allow_network.iter().map(|network| network.0).collect();
    let client =
        options.egress.client(AddressPolicy::admitting(networks).and_socket(demo.as_ref().map(Demo::address)))?;
    let spool = options.has_spool().then(|| open_spool(&options, &installation, system)).transpose()?;
    let parts = Parts {
        verifier: RequestVerifier::new(&installation, client.clone()),
        scripts: Scripts::new(options.script_program.clone().map_or_else(own_program, Ok)?),
        wakeups: Wakeups::default(),
        fresh: FreshPayloads::new(if options.has(Role::Delivery) { FRESH_PAYLOAD_BYTES } else { 0 }),
        spool: spool.clone(),
        failed_tasks: failed_tasks.clone(),
        stop: stop.clone(),
        installation,
        client,
    };
    let secret = match spool.as_deref().filter(|spool| spool.knows_routes()) {
        Some(spool) => {
            let standby = Standby {
                options: &options,
                parts: &parts,
                spool,
                listener: &listener,
                tls: tls.clone(),
                local_url: &local_url,
            };
            let Some(secret) = standby.serve_until_prepared(storage).await? else {
                report_unadmitted(spool);
                return Ok(());
            };
            secret
        }
        None => storage.prepare().await?,
    };
    spool.as_ref().map_or(Ok(()), |spool| spool.claim_for(&secret))?;
    storage.unlock(&parts.installation.bodies, &secret, options.archive.url()?).await?;
    let routes = Routes::new(&options, &parts, database, Some(secret));
    let Parts { installation, client, verifier, scripts, wakeups, fresh, .. } = parts;

    let (shared, hints) = ((database.clone(), installation.clone()), (database.clone(), wakeups.clone()));
    // Behind a pooler no session lasts, so nothing can listen. Lanes poll in any case.
    if !database.is_behind_pooler() {
        background.spawn("wakeup_announcer", &hints, |(database, wakeups)| wakeups.announce(database));
        if options.has(Role::Delivery) {
            background.spawn("wakeup_listener", &hints, |(database, wakeups)| wakeups.listen(database));
        }
    }
    let roles: Vec<_> =
        options.roles.iter().filter_map(|role| Some(role.to_possible_value()?.get_name().to_owned())).collect();
    let report = (database.clone(), listener.local_addr()?.to_string(), roles, spool.clone());
    background.spawn("heartbeat", &report, |(database, address, roles, spool)| {
        jobs::nodes::keep_reporting(database, address, roles, move || spool.as_deref().map(Spool::report))
    });
    background.spawn("storage_format", &shared, |(database, installation)| {
        packing::keep_choosing_format(database, installation.bodies)
    });
    let from = options.mail_from.clone().unwrap_or_else(|| default_sender(&installation.public_url));
    let (mailer, posts) =
        (options.smtp_url.as_ref().map(|url| Mailer::new(url, &from)).transpose()?, options.has(Role::Delivery));
    if mailer.is_some() || posts {
        let ((database, installation), client) = (shared.clone(), client.clone());
        background.spawn("outbox", &Outbox { system, database, installation, client, mailer, posts }, Outbox::run);
    }
    if options.has(Role::Ingest) {
        background.spawn(
            "rejection_retries",
            &(shared.clone(), verifier.clone()),
            move |((database, installation), verifier)| {
                jobs::run(RejectionRunner(installation.clone(), verifier), system, database, installation.clock)
            },
        );
        let ((database, installation), client) = (shared.clone(), client.clone());
        background.spawn("recovery", &Recoverer { system, database, installation, client }, Recoverer::run);
    }
    if let Some(spool) = &spool {
        let parts = (spool.clone(), database.clone(), verifier);
        background.spawn("spool_routes", &parts, |(spool, database, _)| spool.keep_routes_copied(database));
        background.spawn("spool_drain", &parts, |(spool, database, verifier)| {
            Drainer::new(spool, &database, verifier).run(database)
        });
    }
    if options.has(Role::Retention) {
        start_retention(&mut background, &options, system, &shared);
    }
    let mut delivering = Supervisor::new(failed_tasks.clone(), stop.clone());
    if options.has(Role::Delivery) {
        background.spawn("replays", &shared, move |(database, installation)| {
            jobs::run(ReplayRunner(installation.clone()), system, database, installation.clock)
        });
        background.spawn("retries", &shared, move |(database, installation)| {
            jobs::run(RetryRunner(installation.clone()), system, database, installation.clock)
        });
        background.spawn("cancellations", &shared, move |(database, installation)| {
            jobs::run(CancellationRunner(installation.clone()), system, database, installation.clock)
        });
        background
            .spawn("alerts", &shared, move |(database, installation)| alerts::run(system, database, installation));
        let (sending, lease) = ((database.clone(), installation.clone(), client), options.lease);
        let stop = stop.clone();
        delivering.spawn("delivery", &sending, move |(database, installation, client)| {
            let (scripts, wakeups, fresh) = (scripts.clone(), wakeups.clone(), fresh.clone());
            delivery::run(
                delivery::Parts { system, database, installation, client, scripts, wakeups, fresh, lease },
                stop.clone(),
            )
        });
    }

    let operator_link = if options.has(Role::Api) { first_operator_link(database, &installation).await? } else { None };
    let http = http::serve(listener, tls, move |config| routes.clone().configure(config), stop.clone())?;
    tracing::info!(url = local_url, version = env!("CARGO_PKG_VERSION"), "listening");
    say(format!("Hookstead is listening on {local_url}"));
    if let Some(url) = operator_link {
        say(format!("No operator exists yet. Create one within 24 hours, once, at {url}"));
    }
    // The demo runs once, and is no part of the node's work.
    let mut demonstrating = JoinSet::new();
    if let Some(demo) = demo {
        demonstrating.spawn(stop.clone().run_until_cancelled_owned(demo.run(
            database.clone(),
            installation,
            local_url,
        )));
    }

    let served = http.await;
    stop.cancel();
    delivering.join().await;
    background.abort().await;
    telemetry::traces::flush();
    spool.as_deref().into_iter().for_each(report_unadmitted);
    Ok(served?)
}

fn start_retention(
    background: &mut Supervisor,
    options: &Options,
    system: SystemScope,
    shared: &(Database, Installation),
) {
    let &Options { retention_interval, pack_after, archive_after, .. } = options;
    background.spawn("retention", shared, move |(database, installation)| {
        Sweeper::new(database, installation).run(system, retention_interval)
    });
    background.spawn("erasures", shared, move |(database, installation)| {
        jobs::run(ErasureRunner(installation.clone()), system, database, installation.clock)
    });
    background.spawn("packing", shared, move |(database, installation)| {
        Packer { system, database, installation, pack_after, retention_interval }.run()
    });
    if let Ok(archive) = shared.1.bodies.archive() {
        let ((database, installation), archive) = (shared.clone(), archive.clone());
        let archiver = Archiver { system, database, installation, archive, archive_after, retention_interval };
        background.spawn("archiving", &archiver, Archiver::run);
    }
}

fn open_spool(options: &Options, installation: &Installation, system: SystemScope) -> anyhow::Result<Arc<Spool>> {
    Ok(Spool::open(&options.spool_dir.path(&options.storage)?, options.spool_limit, installation.clone(), system)?)
}

fn report_unadmitted(spool: &Spool) {
    if let requests @ 1.. = spool.report().requests {
        tracing::warn!(requests, dir = %spool.dir().display(), "stopping with requests in the spool");
        say(format!(
            "The spool in {} still holds {requests} acknowledged requests. Start this node again, or run `hookstead spool drain`.",
            spool.dir().display()
        ));
    }
}

/// Makes a link for the first operator, if there is none yet. It is printed, and never mailed or logged.
async fn first_operator_link(database: &Database, installation: &Installation) -> anyhow::Result<Option<String>> {
    let db = &mut *database.pool().acquire().await?;
    if !users::lock_operators(db).await?.is_empty() {
        return Ok(None);
    }
    Ok(Link::new(Purpose::FirstOperator, None).issue(db, installation, None).await?.1.url)
}

/// Linux's link leads to the running binary even after an upgrade has replaced its file.
fn own_program() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { env::current_exe() }
}

fn local_url(address: SocketAddr, has_tls: bool) -> String {
    let scheme = if has_tls { "https" } else { "http" };
    if address.ip().is_unspecified() {
        format!("{scheme}://localhost:{}", address.port())
    } else {
        format!("{scheme}://{address}")
    }
}

fn default_sender(public_url: &str) -> Email {
    let host = url::Url::parse(public_url).ok().and_then(|url| url.domain().map(str::to_owned));
    format!("hookstead@{}", host.as_deref().unwrap_or("localhost")).into()
}
