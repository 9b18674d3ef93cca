//! For operators.

mod accounts;
mod plans;
mod reports;
mod retention;
mod users;

use utoipa_actix_web::service_config::ServiceConfig;

pub(super) fn configure(config: &mut ServiceConfig) {
    config
        .configure(accounts::configure)
        .configure(plans::configure)
        .configure(retention::configure)
        .configure(users::configure)
        .configure(reports::configure);
}
