//! Checks passwords, for every route that takes one. A user who does not exist costs the same work, spends the same
//! budgets and gets the same answer as a wrong password. No connection is held while a hash waits or runs.

use domain::{Email, Secret};
use tenant_config::{
    audit::Act,
    people::{
        passwords::{Password, Turn},
        throttles::Throttle,
        totp,
        users::{self, User},
    },
};

use crate::{
    access::Call,
    change::Change,
    error::{ApiError, Result},
};

pub(super) fn wrong() -> ApiError {
    ApiError::new(401, "wrong_credentials", "The email address, the password or the code is wrong.")
}

pub(super) async fn hash(call: &Call, password: Password) -> Result<String> {
    Ok(turn(call).await?.hash(password).await)
}

/// Gives the user, and the hash that their password was checked against.
pub(super) async fn check_sign_in(
    call: &Call,
    email: &Email,
    password: Password,
    code: Option<Secret>,
) -> Result<(User, String)> {
    let guess = Guess::begin(call, email).await?;
    let Some((user, hash)) = guess.owner_of(password).await? else { return Err(guess.fail(wrong()).await?) };
    if user.totp {
        let code = code.ok_or(ApiError::new(401, "totp_required", "Send the authenticator app's `code` too."))?;
        if !totp::spend_code(&mut *call.db().await?, call.installation(), user.id, &code).await? {
            return Err(guess.fail(wrong()).await?);
        }
    }
    Ok((user, hash))
}

/// For someone who has shown another credential already.
pub(super) async fn confirm(call: &Call, email: &Email, password: Password) -> Result<()> {
    let guess = Guess::begin(call, email).await?;
    match guess.owner_of(password).await? {
        Some(_) => Ok(()),
        None => Err(guess.fail(ApiError::invalid("password", "is not this user's present password")).await?),
    }
}

async fn turn(call: &Call) -> Result<Turn> {
    call.api.hasher.turn().await.ok_or(ApiError::unavailable("Too many people are signing in. Try again shortly."))
}

/// It keeps its turn until a failure has been counted, so guesses that come together cannot outrun the budget.
struct Guess<'a> {
    call: &'a Call,
    email: &'a Email,
    throttle: Throttle,
    turn: Turn,
}

impl<'a> Guess<'a> {
    async fn begin(call: &'a Call, email: &'a Email) -> Result<Self> {
        let throttle = Throttle::failed_sign_ins(call.address(), email);
        let refuse_if_spent = async || match throttle.wait(&mut *call.db().await?, call.now()).await? {
            Some(wait) => {
                Err(ApiError::rate_limited("Too many sign-ins have failed. Try again later.", wait.as_duration()))
            }
            None => Ok(()),
        };
        refuse_if_spent().await?;
        let turn = turn(call).await?;
        refuse_if_spent().await?;
        Ok(Self { call, email, throttle, turn })
    }

    async fn owner_of(&self, password: Password) -> Result<Option<(User, String)>> {
        let credentials = users::credentials(&mut *self.call.db().await?, self.email).await?;
        let is_right = self.turn.verify(password, credentials.as_ref().map(|(_, hash)| hash.clone())).await;
        let Some((id, hash)) = credentials.filter(|_| is_right) else { return Ok(None) };
        Ok(Some((users::get(&mut *self.call.db().await?, id).await?, hash)))
    }

    async fn fail(self, error: ApiError) -> Result<ApiError> {
        let mut change = Change::begin_unrepeatable(self.call, None).await?;
        self.throttle.spend(&mut change, self.call.now()).await?;
        change.no_content(Act::new("session.refused", self.email)).await?;
        Ok(error)
    }
}
