//! The type of a handler's first argument says who may call it. It comes first so that a lack of access is reported
//! before any other error.

use std::{
    future::{Ready, ready},
    ops::Deref,
};

use actix_web::{FromRequest, HttpMessage, HttpRequest, dev::Payload, http::Method};
use domain::{AccountId, AccountScope, SessionId, SystemScope};
use fairness::Share;
use identity::{Role, User, api_keys, members};
use retention_policy::Policy;
use tenant_config::{
    ConfigError, Tenant,
    accounts::{self, Account},
};

use crate::{
    authenticate::{self, Credential, Tenancy},
    call::{Call, Connection},
    change::Change,
    reply::{ApiError, Result},
};

/// A suspended account must still be able to erase a person's data, and to take access away.
const OPEN_WHILE_SUSPENDED: [(Method, &str); 12] = [
    (Method::POST, "/v1/erasures"),
    (Method::POST, "/v1/erasures/reapply"),
    (Method::POST, "/v1/jobs/{id}/cancel"),
    (Method::DELETE, "/v1/rejections"),
    (Method::DELETE, "/v1/api-keys/{id}"),
    (Method::DELETE, "/v1/invitations/{id}"),
    (Method::DELETE, "/v1/sso"),
    (Method::DELETE, "/v1/members/{id}"),
    (Method::PATCH, "/v1/members/{id}"),
    (Method::POST, "/v1/endpoints/{id}/rotate-secret"),
    (Method::POST, "/v1/endpoints/{id}/rotate-url"),
    (Method::POST, "/v1/endpoints/{id}/end-overlap"),
];

/// All that an account's own provider lets someone do as a user. The rest concerns their other accounts too.
const OPEN_TO_ONE_ACCOUNT: [&str; 2] = ["/v1/me", "/v1/sessions/current"];

pub(crate) struct Operator(Call);

/// A signed-in user, on a route that is about the user and not about an account.
pub(crate) struct SignedIn {
    call: Call,
    pub(crate) user: User,
    pub(crate) session: SessionId,
}

/// Someone with at least the given role in an account.
pub(crate) struct Caller<const ROLE: u8> {
    call: Call,
    pub(crate) scope: AccountScope,
    pub(crate) role: Role,
    pub(crate) account: Account,
}

pub(crate) type Viewer = Caller<{ Role::Viewer as u8 }>;
pub(crate) type Developer = Caller<{ Role::Developer as u8 }>;
pub(crate) type Admin = Caller<{ Role::Admin as u8 }>;

impl Operator {
    fn of(request: &HttpRequest) -> Result<Self> {
        let call = Call::of(request)?.authenticated()?;
        if call.credential.is_operator() {
            Ok(Self(call))
        } else {
            Err(ApiError::forbidden("Only an operator may do this."))
        }
    }

    pub(crate) fn system(&self) -> SystemScope {
        authenticate::OPERATORS_SCOPE
    }

    /// The scope of an account that a request names.
    pub(crate) fn scope_of(&self, id: AccountId) -> Result<AccountScope> {
        if id == AccountId::OPERATORS { Err(ApiError::not_found("account")) } else { Ok(self.system().scope_of(id)) }
    }
}

impl SignedIn {
    fn of(request: &HttpRequest) -> Result<Self> {
        let call = Call::of(request)?.authenticated()?;
        let is_open = request.match_pattern().is_some_and(|route| OPEN_TO_ONE_ACCOUNT.contains(&route.as_str()));
        match call.credential.clone() {
            Credential::Session(user, _) if user.only_account.is_some() && !is_open => {
                Err(ApiError::forbidden("A sign-in through an account's own provider opens only that account."))
            }
            Credential::Session(user, session) => Ok(Self { call, user, session }),
            _ => Err(ApiError::forbidden("This is for a user who has signed in, not for a key.")),
        }
    }
}

impl<const ROLE: u8> Caller<ROLE> {
    fn of(request: &HttpRequest) -> Result<Self> {
        let call = Call::of(request)?.authenticated()?;
        let (scope, role, account) = request.extensions().get().cloned().unwrap_or(Tenancy::NotNamed).found()?;
        let role = at_least(role, ROLE)?;
        let tenant = Self { call, scope, role, account };
        let is_this_route = |(method, route): &(Method, &str)| {
            request.method() == method && request.match_pattern().as_deref() == Some(*route)
        };
        if request.method() != Method::GET
            && tenant.account.suspended
            && !OPEN_WHILE_SUSPENDED.iter().any(is_this_route)
        {
            tenant.must_not_be_suspended()?;
        }
        if let Some(rate) = tenant.account.limits.api_rate.filter(|_| !tenant.credential.is_operator()) {
            let detail = || format!("The plan \"{}\" has an `api_rate` of {rate}.", tenant.account.plan);
            tenant.api.rates.spend(scope, rate).map_err(|wait| ApiError::rate_limited(detail(), wait))?;
        }
        Ok(tenant)
    }

    /// An operator may change a suspended account.
    pub(crate) fn must_not_be_suspended(&self) -> Result<()> {
        if self.account.suspended && !self.credential.is_operator() {
            return Err(ApiError::suspended());
        }
        Ok(())
    }

    pub(crate) async fn db(&self) -> Result<Connection> {
        let mut db = self.db_again().await?;
        self.record_visit(&mut db, self.scope).await?;
        Ok(db)
    }

    /// A further connection for a request that has already called [`Self::db`], so that an operator's visit is logged
    /// only once.
    pub(crate) async fn db_again(&self) -> Result<Connection> {
        let slot = self.connection_slot(self.scope).await;
        Ok(Connection { _slot: Some(slot), ..self.call.db().await? })
    }

    pub(crate) async fn begin(&self) -> Result<Change<'_>> {
        Change::begin(&self.call, Some(self.scope)).await
    }

    pub(crate) async fn begin_without_idempotency(&self) -> Result<Change<'_>> {
        Change::begin_without_idempotency(&self.call, Some(self.scope)).await
    }

    /// Begins a change that gives someone access. It checks the caller's role again under the account's lock, so that a
    /// request that was under way while they were removed leaves no key or link behind.
    pub(crate) async fn begin_granting(&self) -> Result<Change<'_>> {
        let mut change = self.begin().await?;
        accounts::begin_change(&mut change, self.scope).await?;
        let role = match &self.credential {
            Credential::ApiKey(key) => {
                api_keys::get(&mut change, self.scope, key.id).await.map(|key| key.role.of_member())
            }
            Credential::Session(user, _) if !user.operator => {
                members::get(&mut change, self.scope, user.id).await.map(|member| Some(member.role))
            }
            _ => Ok(Some(self.role)),
        };
        match role {
            Err(ConfigError::NotFound(_)) => Err(ApiError::forbidden("Your access to this account has just ended.")),
            role => at_least(role?, ROLE).map(|_| change),
        }
    }

    pub(crate) fn config(&self) -> Tenant<'_> {
        self.installation().tenant(self.scope)
    }

    pub(crate) fn policy(&self) -> Policy<'_> {
        Policy::of(&self.account, self.installation().graces)
    }

    /// Waits for a slot for reading megabytes of bodies.
    pub(crate) async fn heavy_slot(&self) -> Share {
        self.api.heavy_slots.take(self.account.id, self.scope.uuid(), 1).await
    }

    /// Requires a higher role than the route does, for example for a search in bodies.
    pub(crate) fn must_have(&self, role: Role) -> Result<()> {
        at_least(Some(self.role), role as u8).map(drop)
    }

    /// Refuses an `account_id` filter that names another account. Only the operators' routes can choose one.
    pub(crate) fn must_be(&self, account: Option<AccountId>) -> Result<()> {
        if account.is_none_or(|id| id == self.account.id) { Ok(()) } else { Err(ApiError::not_found("account")) }
    }
}

pub(crate) fn at_least(role: Option<Role>, least: u8) -> Result<Role> {
    match role.ok_or_else(ApiError::only_publishes)? {
        role if (role as u8) < least => {
            Err(ApiError::forbidden(format!("A {role} may not do this. Ask an admin of the account.")))
        }
        role => Ok(role),
    }
}

macro_rules! access {
    ($type:ty $(, $call:tt $(, $role:ident)?)?) => {
        impl$($(<const $role: u8>)?)? FromRequest for $type {
            type Error = ApiError;
            type Future = Ready<Result<Self>>;

            fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
                ready(Self::of(request))
            }
        }

        $(impl$(<const $role: u8>)? Deref for $type {
            type Target = Call;

            fn deref(&self) -> &Call {
                &self.$call
            }
        })?
    };
}

access!(Call);
access!(Operator, 0);
access!(SignedIn, call);
access!(Caller<ROLE>, call, ROLE);
