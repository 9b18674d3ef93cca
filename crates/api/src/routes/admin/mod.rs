//! For operators.

mod accounts;
mod invitations;
mod job_groups;
mod on_call;
mod overview;
mod plans;
mod reports;
mod retention;
mod troubles;
mod users;

use utoipa_actix_web::service_config::ServiceConfig;

pub(super) fn configure(config: &mut ServiceConfig) {
    config
        .configure(overview::configure)
        .configure(troubles::configure)
        .configure(on_call::configure)
        .configure(job_groups::configure)
        .configure(accounts::configure)
        .configure(plans::configure)
        .configure(retention::configure)
        .configure(users::configure)
        .configure(invitations::configure)
        .configure(reports::configure);
}
