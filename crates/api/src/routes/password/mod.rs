//! Checks passwords, for every route that takes one. A user who does not exist costs the same work, spends the same
//! budgets and gets the same answer as a wrong password. No connection is held while a hash waits or runs.

mod callers;

pub(super) use callers::{remember_browser, source_of};
use domain::{Email, Secret, Span, UserId};
use identity::{
    User,
    links::Link,
    passwords::{Password, Permit},
    redemption::Holder,
    throttles::Throttle,
    totp, users,
};
use tenant_config::audit::Act;

use crate::{
    call::Call,
    reply::{ApiError, Result},
};

pub(super) fn wrong() -> ApiError {
    ApiError::new(401, "wrong_credentials", "The email address, the password or the code is wrong.")
}

/// Gives the user, and the hash that their password was checked against.
pub(super) async fn check_sign_in(
    call: &Call,
    email: &Email,
    password: Password,
    code: Option<Secret>,
) -> Result<(User, String)> {
    let guess = Guess::at_sign_in(call, email, callers::user_of_browser(call)).await?;
    let Some((user, hash)) = guess.look_up(password).await? else {
        return Err(guess.fail(wrong()).await?);
    };
    if user.totp {
        let code = code.ok_or(ApiError::new(401, "totp_required", "Send the authenticator app's `code` too."))?;
        if !totp::spend_code(&mut *call.db().await?, call.installation(), user.id, &code).await? {
            return Err(Guess { knows_password: true, ..guess }.fail(wrong()).await?);
        }
    }
    Ok((user, hash))
}

/// Checks the password of a user who is already signed in.
pub(super) async fn confirm(call: &Call, user: &User, password: Password) -> Result<()> {
    confirm_one_who(call, &user.email, Some(user.id), password, |owner| owner.id == user.id).await.map(drop)
}

pub(super) async fn hash(call: &Call, new: Password) -> Result<String> {
    Ok(permit(call).await?.hash(new).await)
}

/// Finds out who the holder of a link is. If the address has a user, they must give that user's password, unless the
/// link resets it.
pub(super) async fn identify_holder(call: &Call, link: &Link, email: &Email, password: Password) -> Result<Holder> {
    let existing = users::find_by_email(&mut *call.db().await?, email).await?;
    let Some(existing) = existing.filter(|_| link.user.is_none()) else {
        return hash(call, password.long_enough("password")?).await.map(Holder::Choosing);
    };
    let is_meant = |user: &User| user.id == existing.id || !(link.proves_email && existing.email_proven);
    confirm_one_who(call, email, None, password, is_meant).await.map(Holder::Known)
}

async fn confirm_one_who(
    call: &Call,
    email: &Email,
    known_as: Option<UserId>,
    password: Password,
    is_meant: impl Fn(&User) -> bool,
) -> Result<UserId> {
    let guess = Guess::at_sign_in(call, email, known_as).await?;
    match guess.look_up(password).await?.filter(|(user, _)| is_meant(user)) {
        Some((user, _)) => Ok(user.id),
        None => Err(guess
            .fail(ApiError::invalid(
                "password",
                "must be the present password of this address's user. If it is lost, reset it or ask the operator to",
            ))
            .await?),
    }
}

async fn permit(call: &Call) -> Result<Permit> {
    call.api.hasher.permit().await.ok_or(ApiError::unavailable("Too many people are signing in. Try again shortly."))
}

/// One try at a password. It keeps its hashing permit until a failure has been counted, so that concurrent guesses
/// cannot exceed the budget.
struct Guess<'a> {
    call: &'a Call,
    email: &'a Email,
    throttle: Throttle,
    /// Set when the guess uses a known user's own budget. It may then match no other user.
    only_user: Option<UserId>,
    /// Whether the password was right and only the second factor was wrong.
    knows_password: bool,
    permit: Permit,
}

impl<'a> Guess<'a> {
    /// Checks the throttle and takes a permit. A caller who has signed in as `known_as` before falls back on that
    /// user's own budget when the common one is spent.
    async fn at_sign_in(call: &'a Call, email: &'a Email, known_as: Option<UserId>) -> Result<Self> {
        let common = Throttle::failed_sign_ins(source_of(call), email);
        let (throttle, only_user) = match known_as {
            Some(user) if common.wait(&mut *call.db().await?, call.now()).await?.is_some() => {
                (Throttle::failed_sign_ins_of_known(user), Some(user))
            }
            _ => (common, None),
        };
        let refusal = |wait: Span| {
            let until = (call.now() + wait + Span::minutes(1)).format("%H:%M UTC");
            format!("Too many sign-ins have failed. Try again at {until}, reset the password, or ask an operator.")
        };
        let refuse_if_spent = async || match throttle.wait(&mut *call.db().await?, call.now()).await? {
            Some(wait) => Err(ApiError::rate_limited(refusal(wait), wait.as_duration())),
            None => Ok(()),
        };
        refuse_if_spent().await?;
        let permit = permit(call).await?;
        refuse_if_spent().await?;
        Ok(Self { call, email, throttle, only_user, knows_password: false, permit })
    }

    /// The user who has the password, and its hash.
    async fn look_up(&self, password: Password) -> Result<Option<(User, String)>> {
        let models = users::salted_hashes(&mut *self.call.db().await?, self.email).await?;
        let hashes = self.permit.hash_like(password, models).await;
        let found = users::with_password(&mut *self.call.db().await?, self.email, &hashes).await?;
        Ok(found.filter(|(user, _)| self.only_user.is_none_or(|only| only == user.id)))
    }

    async fn fail(self, error: ApiError) -> Result<ApiError> {
        let mut change = self.call.begin_without_idempotency().await?;
        if self.knows_password {
            self.throttle.spend_in_full(&mut change, self.call.now()).await?;
        } else {
            self.throttle.spend(&mut change, self.call.now()).await?;
        }
        change.no_content(Act::new("session.refused", self.email)).await?;
        Ok(error)
    }
}
