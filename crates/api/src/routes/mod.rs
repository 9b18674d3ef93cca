//! A module for each resource.

mod account;
mod admin;
mod alert_channels;
mod alerts;
mod api_keys;
mod attempts;
mod audit_log;
mod config;
mod cookies;
mod deliveries;
mod destination_health;
mod destinations;
mod duplicates;
mod endpoints;
mod erasures;
mod event_message;
mod event_statuses;
mod events;
mod export;
pub(crate) mod health;
mod invitations;
mod jobs;
mod links;
mod me;
mod members;
mod metrics;
mod names;
mod password;
mod providers;
pub(crate) mod publishing;
mod pulls;
mod recovery;
mod rejections;
mod repairs;
mod retention_status;
mod routing;
mod selections;
mod sessions;
mod sign_on;
mod signing;
mod sso;
mod storage;
mod trace;
mod traffic;
mod transforms;
mod usage;

use utoipa_actix_web::service_config::ServiceConfig;

pub(crate) fn configure(config: &mut ServiceConfig) {
    config
        .configure(endpoints::configure)
        .configure(destinations::configure)
        .configure(transforms::configure)
        .configure(pulls::configure)
        .configure(events::configure)
        .configure(event_statuses::configure)
        .configure(routing::configure)
        .configure(trace::configure)
        .configure(signing::configure)
        .configure(names::configure)
        .configure(export::configure)
        .configure(deliveries::configure)
        .configure(duplicates::configure)
        .configure(recovery::configure)
        .configure(rejections::configure)
        .configure(repairs::configure)
        .configure(erasures::configure)
        .configure(jobs::configure)
        .configure(alerts::configure)
        .configure(alert_channels::configure)
        .configure(config::configure)
        .configure(providers::configure)
        .configure(account::configure)
        .configure(traffic::configure)
        .configure(usage::configure)
        .configure(audit_log::configure)
        .configure(api_keys::configure)
        .configure(members::configure)
        .configure(invitations::configure)
        .configure(sso::configure)
        .configure(sign_on::configure)
        .configure(sessions::configure)
        .configure(me::configure)
        .configure(links::configure)
        .configure(admin::configure);
}
