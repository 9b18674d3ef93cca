//! For operators.

mod accounts;
mod plans;
mod reports;
mod users;

use utoipa_actix_web::service_config::ServiceConfig;

pub(super) fn configure(config: &mut ServiceConfig) {
    config
        .configure(accounts::configure)
        .configure(plans::configure)
        .configure(users::configure)
        .configure(reports::configure);
}
