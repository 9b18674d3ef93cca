use actix_web::{
    HttpResponse,
    http::{Method, StatusCode, header::ContentType},
};
use domain::{AccountScope, DestinationId, UserId};
use fairness::Share;
use identity::{User, members, throttles::Throttle};
use serde::Serialize;
use sqlx::{Postgres, Transaction};
use tenant_config::{
    audit::{self, Act, Actor},
    idempotency::{self, Claim},
};

use crate::{
    call::Call,
    input::RawBody,
    reply::{ApiError, Reply, Result},
};

pub(crate) const IDEMPOTENCY_HEADER: &str = "Idempotency-Key";
const LONGEST_KEY: usize = 255;

/// A transaction that cannot commit without an audit entry, and that stores its reply if the caller asked.
#[derive(derive_more::Deref, derive_more::DerefMut)]
pub(crate) struct Change<'a> {
    call: &'a Call,
    #[deref(forward)]
    #[deref_mut(forward)]
    tx: Transaction<'static, Postgres>,
    slot: Option<Share>,
    claim: Option<Claim>,
    actor: Actor,
    /// The accounts whose audit logs get the entry. With none, only operators see it.
    accounts: Vec<AccountScope>,
    settles: bool,
    wakes: Vec<DestinationId>,
}

impl Call {
    pub(crate) async fn begin(&self) -> Result<Change<'_>> {
        Change::begin(self, None).await
    }

    pub(crate) async fn begin_without_idempotency(&self) -> Result<Change<'_>> {
        Change::begin_without_idempotency(self, None).await
    }
}

impl<'a> Change<'a> {
    pub(crate) async fn begin(call: &'a Call, scope: Option<AccountScope>) -> Result<Self> {
        let claim = claim_of(call, scope)?;
        let mut change = Self::begin_without_idempotency(call, scope).await?;
        if let Some(claim) = &claim
            && let Some(reply) = claim.take(&mut change, call.installation()).await?
        {
            // A dropped transaction rolls back later, and the next repeat could find the key still locked.
            change.tx.rollback().await?;
            return Err(ApiError::AlreadyDone(reply));
        }
        Ok(Self { claim, ..change })
    }

    /// Ignores `Idempotency-Key`.
    pub(crate) async fn begin_without_idempotency(call: &'a Call, scope: Option<AccountScope>) -> Result<Self> {
        let slot = match scope {
            Some(scope) => Some(call.connection_slot(scope).await),
            None => None,
        };
        let (tx, actor) = (call.api.parts.database.pool().begin().await?, call.credential.actor());
        Ok(Self {
            call,
            tx,
            slot,
            claim: None,
            actor,
            accounts: scope.into_iter().collect(),
            settles: false,
            wakes: Vec::new(),
        })
    }

    /// Names this user as the actor, and logs the change in each of their accounts.
    pub(crate) async fn by_user(self, user: &User) -> Result<Self> {
        let mut change = Self { actor: user.as_actor(), ..self }.concerning_user(user.id).await?;
        change.accounts.retain(|scope| user.only_account.is_none_or(|only| only == scope.account_id()));
        Ok(change)
    }

    /// What happens to a user's credentials matters to each account that they belong to.
    pub(crate) async fn concerning_user(mut self, user: UserId) -> Result<Self> {
        let accounts = members::accounts_of(&mut self, user).await?;
        Ok(self.concerning(accounts.into_iter().map(|(scope, _)| scope)))
    }

    pub(crate) fn concerning(self, accounts: impl IntoIterator<Item = AccountScope>) -> Self {
        Self { accounts: accounts.into_iter().collect(), ..self }
    }

    /// Holds the reply back until no lane can start a request under the configuration from before.
    pub(crate) fn settling(self) -> Self {
        Self { settles: true, ..self }
    }

    pub(crate) fn waking(self, lanes: impl IntoIterator<Item = DestinationId>) -> Self {
        Self { wakes: lanes.into_iter().collect(), ..self }
    }

    /// Undoes all that it did.
    pub(crate) async fn abandon(self) -> Result<()> {
        Ok(self.tx.rollback().await?)
    }

    /// Counts this change against a budget, or refuses it if that is spent.
    pub(crate) async fn throttled(mut self, throttle: Throttle, refusal: &str) -> Result<Self> {
        match throttle.take(&mut self.tx, self.call.now()).await? {
            Some(wait) => Err(ApiError::rate_limited(refusal, wait.as_duration())),
            None => Ok(self),
        }
    }

    /// Records the side effects of the change in one account's audit log.
    pub(crate) async fn also_record(&mut self, scope: AccountScope, acts: impl Iterator<Item = Act>) -> Result<()> {
        for act in acts {
            audit::record(&mut self.tx, Some(scope), &self.actor, self.call.address(), &act, self.call.now()).await?;
        }
        Ok(())
    }

    pub(crate) async fn record_for_operators(&mut self, act: &Act) -> Result<()> {
        Ok(audit::record(&mut self.tx, None, &self.actor, self.call.address(), act, self.call.now()).await?)
    }

    /// Records an act in each of many accounts' audit logs.
    pub(crate) async fn record_in_each(&mut self, acts: &[(AccountScope, Act)]) -> Result<()> {
        let acts: Vec<_> = acts.iter().map(|(scope, act)| (Some(*scope), act)).collect();
        Ok(audit::record_all(&mut self.tx, &acts, &self.actor, self.call.address(), self.call.now()).await?)
    }

    pub(crate) async fn ok(self, act: Act, body: &impl Serialize) -> Reply {
        self.reply(act, StatusCode::OK, body).await
    }

    pub(crate) async fn created(self, act: Act, body: &impl Serialize) -> Reply {
        self.reply(act, StatusCode::CREATED, body).await
    }

    pub(crate) async fn accepted(self, act: Act, body: &impl Serialize) -> Reply {
        self.reply(act, StatusCode::ACCEPTED, body).await
    }

    pub(crate) async fn no_content(self, act: Act) -> Reply {
        self.commit(act, StatusCode::NO_CONTENT, String::new()).await?;
        Ok(HttpResponse::NoContent().finish())
    }

    async fn reply(self, act: Act, status: StatusCode, body: &impl Serialize) -> Reply {
        let body = serde_json::to_string(body).expect("a reply is plain data");
        self.commit(act, status, body.clone()).await?;
        Ok(HttpResponse::build(status).content_type(ContentType::json()).body(body))
    }

    /// Writes an entry to each of the change's audit logs.
    pub(crate) async fn record(&mut self, act: &Act) -> Result<()> {
        let call = self.call;
        let logs = self.accounts.iter().copied().map(Some).chain(self.accounts.is_empty().then_some(None));
        for account in logs {
            audit::record(&mut self.tx, account, &self.actor, call.address(), act, call.now()).await?;
        }
        Ok(())
    }

    async fn commit(mut self, act: Act, status: StatusCode, body: String) -> Result<()> {
        let call = self.call;
        self.record(&act).await?;
        if let Some(claim) = &self.claim {
            claim.keep(&mut self.tx, call.installation(), idempotency::Reply { status: status.as_u16(), body }).await?;
        }
        self.tx.commit().await?;
        drop(self.slot);
        call.api.parts.wakeups.hint(self.wakes);
        if self.settles {
            tokio::time::sleep(delivery::SETTLING_TIME).await;
        }
        Ok(())
    }
}

/// An idempotency key counts only for a caller with a credential. A stranger could otherwise guess a key and get
/// another's reply.
fn claim_of(call: &Call, scope: Option<AccountScope>) -> Result<Option<Claim>> {
    let request = &call.request;
    let Some(key) = request.headers().get(IDEMPOTENCY_HEADER).filter(|_| request.method() == Method::POST) else {
        return Ok(None);
    };
    if !(1..=LONGEST_KEY).contains(&key.len()) {
        return Err(ApiError::invalid(IDEMPOTENCY_HEADER, format!("must have 1 to {LONGEST_KEY} bytes")));
    }
    let credential = match call.credential.id() {
        Some(id) => id.to_string(),
        None if call.credential.is_operator() => "operator".to_owned(),
        None => return Ok(None),
    };
    let account = scope.map(AccountScope::account_id);
    Ok(Some(Claim::new(&credential, account, request.path(), key.as_bytes(), &RawBody::of(request).0)))
}
