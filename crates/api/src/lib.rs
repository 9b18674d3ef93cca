//! The REST API.
//!
//! A handler's first argument says who may call it, and carries the account's scope. The handler then calls one
//! operation and shapes the reply. A change commits together with its audit entry and its idempotent reply. Errors
//! become statuses in `error` alone. No SQL stands here.

mod access;
mod authenticate;
mod change;
mod error;
mod input;
mod observe;
mod openapi;
mod pages;
mod routes;
mod tokens;

use actix_web::{middleware::from_fn, web};
use database::{Database, Probe};
use domain::{FairShare, PlanName, Secret, TrustedProxies};
pub use observe::observe;
pub use openapi::document;
use store::Wakeups;
use tenant_config::{Installation, RateLimiter, people::passwords::Hasher};
use tokio_util::sync::CancellationToken;
use utoipa_actix_web::service_config::ServiceConfig;

use crate::tokens::Tokens;

/// Requests that the API sends while its caller waits, such as test events.
const MOST_OUTBOUND_AT_ONCE: usize = 96;

/// Requests that read megabytes of bodies. One account gets at most two, which leaves the pool to the others.
const MOST_HEAVY_AT_ONCE: usize = 5;
/// Long polls.
const MOST_WAITING_AT_ONCE: usize = 600;

/// What the API is made from.
pub struct Parts {
    pub database: Database,
    pub installation: Installation,
    /// The installation's own, which all its nodes share.
    pub secret: Secret,
    pub operator_key: Option<Secret>,
    /// The plan for those who sign up by themselves, if they may.
    pub signup_plan: Option<PlanName>,
    pub proxies: TrustedProxies,
    pub client: outbound::Client,
    pub wakeups: Wakeups,
    /// Ends long polls when the node stops.
    pub stop: CancellationToken,
}

pub struct Api {
    parts: Parts,
    tokens: Tokens,
    hasher: Hasher,
    rates: RateLimiter,
    outbound_slots: FairShare,
    /// The pool's. One account gets at most about a third, however long its statements wait.
    connections: FairShare,
    heavy_slots: FairShare,
    waiting_slots: FairShare,
}

impl Api {
    pub fn new(parts: Parts) -> Self {
        Self {
            tokens: Tokens::new(&parts.secret),
            hasher: Hasher::default(),
            rates: RateLimiter::default(),
            outbound_slots: FairShare::new(MOST_OUTBOUND_AT_ONCE),
            connections: FairShare::new(Database::POOL_SIZE as usize - 1),
            heavy_slots: FairShare::new(MOST_HEAVY_AT_ONCE),
            waiting_slots: FairShare::new(MOST_WAITING_AT_ONCE),
            parts,
        }
    }
}

/// What every node serves, whatever its roles.
pub fn configure_health(config: &mut web::ServiceConfig, api: web::Data<Api>, probe: web::Data<Probe>) {
    routes::health::configure(&mut ServiceConfig::new(config.app_data(api).app_data(probe)));
    config.default_service(web::to(error::no_such_route));
}

/// Takes every path that is left, so it must come last, after [`configure_health`].
pub fn configure(config: &mut web::ServiceConfig) {
    pages::configure(config);
    let operations = web::scope("").wrap(from_fn(authenticate::authenticate));
    config.service(operations.configure(|config| routes::configure(&mut ServiceConfig::new(config))));
}
