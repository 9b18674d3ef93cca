//! Makes what the demo needs, or finds by name what an earlier start made.

use anyhow::Context;
use domain::{AccountScope, Email, Name, Paging, Secret, Span, SystemScope};
use identity::{
    Role, members,
    passwords::{Hasher, Password},
    users,
};
use serde_json::{Value, from_value, json};
use sqlx::PgConnection;
use tenant_config::{Installation, Tenant, accounts, destinations, endpoints, input::Overlap};

pub(super) async fn account(
    db: &mut PgConnection,
    installation: &Installation,
    name: &str,
) -> anyhow::Result<AccountScope> {
    let name: Name = name.parse()?;
    #[expect(clippy::disallowed_methods, reason = "whoever starts the demo owns its database")]
    let system = SystemScope::new_unchecked();
    Ok(match accounts::find_oldest_by_name(db, system, &name).await? {
        Some(scope) => scope,
        None => accounts::create(db, name, None, installation.clock.now()).await?.0,
    })
}

/// Returns a password that is new at each start, since only its hash is kept.
pub(super) async fn admin(
    db: &mut PgConnection,
    installation: &Installation,
    email: &Email,
    accounts: [AccountScope; 2],
) -> anyhow::Result<Secret> {
    let (password, now) = (Secret::random_token(""), installation.clock.now());
    let permit = Hasher::default().permit().await.context("a new hasher is idle")?;
    let hash = permit.hash(Password::new(password.expose().to_owned())?).await;
    if let Some(user) = users::find_by_email(db, email).await? {
        users::set_password(db, &user, &hash, None).await?;
    } else {
        let id = users::create(db, email, &hash, now).await?;
        for scope in accounts {
            members::add(db, scope, id, Role::Admin, now).await?;
        }
    }
    Ok(password)
}

/// Returns the endpoint's URL and a new secret.
pub(super) async fn endpoint(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    name: &str,
    provider: &str,
) -> anyhow::Result<(String, Secret)> {
    let existing = endpoints::list(db, tenant, Paging::default()).await?.data;
    let endpoint = match existing.into_iter().find(|endpoint| endpoint.name.as_str() == name) {
        Some(endpoint) => endpoint,
        None => endpoints::create(db, tenant, from_value(json!({ "name": name, "provider": provider }))?).await?,
    };
    // The rotation has an overlap, so that the command that the last start printed still works.
    let secret = Some(Secret::random_token("whsec_"));
    let (endpoint, secret) = endpoints::rotate_secret(db, tenant, endpoint.id, secret, Overlap::default()).await?;
    Ok((endpoint.url.context("an endpoint has a URL")?, secret))
}

/// Returns the destination's new secret.
pub(super) async fn destination(db: &mut PgConnection, tenant: Tenant<'_>, settings: Value) -> anyhow::Result<Secret> {
    let existing = destinations::list(db, tenant, Paging::default()).await?.data;
    let Some(existing) = existing.into_iter().find(|it| settings["name"] == it.settings.name.as_str()) else {
        return Ok(destinations::create(db, tenant, from_value(settings)?).await?.1);
    };
    destinations::update(db, tenant, existing.id, from_value(settings)?).await?;
    Ok(destinations::rotate_secret(db, tenant, existing.id, None, Overlap(Span::ZERO)).await?.1)
}
