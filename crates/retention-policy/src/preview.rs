use domain::{Span, Timestamp};
use sqlx::PgConnection;
use store::sweeping;
use tenant_config::{Installation, accounts::Account};

/// What a shorter window would remove when it takes effect, beyond what would have gone by then anyway.
pub struct Loss {
    pub events: i64,
    /// How many accounts would lose any.
    pub accounts: usize,
    pub takes_effect_at: Timestamp,
}

/// Each account comes with the `event_retention` that it would get.
pub async fn preview(
    db: &mut PgConnection,
    installation: &Installation,
    accounts: &[(Account, Span)],
) -> sqlx::Result<Loss> {
    let at = installation.clock.now() + installation.graces.retention;
    let not_held = accounts.iter().filter(|(account, _)| !account.legal_hold);
    let ranges: Vec<_> =
        not_held.map(|(account, window)| (account.id, at - account.limits.event_retention, at - *window)).collect();
    let counts = sweeping::count_events(db, &ranges).await?;
    Ok(Loss {
        events: counts.iter().sum(),
        accounts: counts.iter().filter(|&&count| count > 0).count(),
        takes_effect_at: at,
    })
}
