//! The second factor: six-digit codes by RFC 6238, and recovery codes for a lost device. Each works once.

use database::Binding;
use domain::{Secret, UserId, random_bytes};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use sqlx::PgConnection;
use tenant_config::{ConfigError, Installation, Result, hash_token};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::User;

const RECOVERY_CODES: usize = 10;

type Key = [u8; 20];

#[derive(Debug, Serialize, ToSchema)]
pub struct Enrolment {
    /// In base32, to type into an authenticator app.
    pub secret: String,
    /// The same as a link or a QR code.
    pub uri: String,
}

fn binding(user: UserId) -> Binding {
    Binding { table: "users", owner: Uuid::nil(), id: user.uuid() }
}

fn as_typed_cleanly(code: &Secret) -> String {
    code.expose().chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// The time step that `code` belongs to, if that is now or next to it.
fn step_of(key: Key, code: &Secret, installation: &Installation) -> Option<i64> {
    let totp = totp_rs::Builder::new().with_secret(totp_rs::Secret::new_stack(key)).with_skew(1).build().ok()?;
    totp.check(&as_typed_cleanly(code), installation.clock.now().timestamp().unsigned_abs())?.try_into().ok()
}

pub async fn enrol(db: &mut PgConnection, installation: &Installation, user: &User) -> Result<Enrolment> {
    let key: Key = random_bytes();
    let update = sqlx::query!(
        "UPDATE users SET sealed = $2 WHERE id = $1 AND totp_step IS NULL",
        user.id.uuid(),
        installation.sealer.seal(binding(user.id), &key),
    );
    if update.execute(db).await?.rows_affected() == 0 {
        return Err(ConfigError::conflict("totp_is_on", "TOTP is on already. Turn it off first to change the device."));
    }
    let secret = totp_rs::Secret::new_stack(key).to_base32();
    let label = utf8_percent_encode(user.email.as_str(), NON_ALPHANUMERIC);
    Ok(Enrolment { uri: format!("otpauth://totp/Hookstead:{label}?secret={secret}&issuer=Hookstead"), secret })
}

/// Turns TOTP on, and gives the recovery codes.
pub async fn confirm(
    db: &mut PgConnection,
    installation: &Installation,
    user: UserId,
    code: &Secret,
) -> Result<Vec<String>> {
    let sealed =
        sqlx::query_scalar!("SELECT sealed FROM users WHERE id = $1 AND totp_step IS NULL FOR UPDATE", user.uuid());
    let not_begun = || ConfigError::conflict("totp_not_begun", "There is nothing to confirm. Begin the set-up again.");
    let sealed = sealed.fetch_optional(&mut *db).await?.flatten().ok_or_else(not_begun)?;
    let step = step_of(installation.sealer.open(binding(user), &sealed)?, code, installation)
        .ok_or_else(|| ConfigError::invalid("code", "is not the app's present code; check the device's clock"))?;
    sqlx::query!("UPDATE users SET totp_step = $2 WHERE id = $1", user.uuid(), step).execute(&mut *db).await?;
    renew_recovery_codes(db, user).await
}

/// Makes new recovery codes, and voids those that were left.
pub async fn renew_recovery_codes(db: &mut PgConnection, user: UserId) -> Result<Vec<String>> {
    let codes = [(); RECOVERY_CODES].map(|()| Secret::random_token("").expose()[..16].to_ascii_lowercase());
    let hashes = codes.each_ref().map(|code| hash_token(code));
    let update = sqlx::query!(
        "UPDATE users SET recovery_hashes = $2 WHERE id = $1 AND totp_step IS NOT NULL",
        user.uuid(),
        &hashes as _
    );
    if update.execute(db).await?.rows_affected() == 0 {
        return Err(ConfigError::conflict("totp_is_off", "Two-step sign-in is off, so it needs no recovery codes."));
    }
    Ok(codes.iter().map(|code| format!("{}-{}", &code[..8], &code[8..])).collect())
}

pub async fn recovery_codes_left(db: &mut PgConnection, user: UserId) -> sqlx::Result<i32> {
    sqlx::query_scalar!(r#"SELECT cardinality(recovery_hashes) AS "count!" FROM users WHERE id = $1"#, user.uuid())
        .fetch_one(db)
        .await
}

/// Uses up a code from the app or a recovery code, and returns whether it was valid.
pub async fn spend_code(
    db: &mut PgConnection,
    installation: &Installation,
    user: UserId,
    code: &Secret,
) -> Result<bool> {
    let sealed = sqlx::query_scalar!("SELECT sealed FROM users WHERE id = $1", user.uuid()).fetch_one(&mut *db).await?;
    let key = sealed.map(|sealed| installation.sealer.open(binding(user), &sealed)).transpose()?;
    let update = sqlx::query!(
        "
        UPDATE users SET totp_step = coalesce($2, totp_step), recovery_hashes = array_remove(recovery_hashes, $3)
        WHERE id = $1 AND (totp_step < $2 OR $3 = ANY (recovery_hashes))
        ",
        user.uuid(),
        key.and_then(|key| step_of(key, code, installation)),
        &hash_token(&as_typed_cleanly(code)),
    );
    Ok(update.execute(db).await?.rows_affected() == 1)
}

pub async fn turn_off(db: &mut PgConnection, user: UserId) -> sqlx::Result<()> {
    sqlx::query!("UPDATE users SET sealed = NULL, totp_step = NULL, recovery_hashes = '{}' WHERE id = $1", user.uuid())
        .execute(db)
        .await
        .map(drop)
}
