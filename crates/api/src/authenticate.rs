//! Finds out who is calling, and for which account, before any handler runs. Nothing is cached, so a credential
//! that has been taken away fails at once on every node.

use std::time::Duration;

use actix_web::{
    HttpMessage, HttpRequest,
    body::BoxBody,
    dev::{ServiceRequest, ServiceResponse},
    http::header::{self, HeaderValue},
    middleware::Next,
    web,
};
use domain::{AccountId, AccountScope, SessionId, SystemScope, UserId, text};
use fairness::Share;
use identity::{
    Role, User,
    api_keys::{self, ApiKey},
    members, sessions,
};
use sqlx::PgConnection;
use tenant_config::{
    accounts::{self, Account},
    audit::{Actor, ActorKind},
};
use tokio::time::timeout;
use uuid::Uuid;

use crate::{
    Api,
    input::{LARGEST_BODY, RawBody, SMALL_BODY},
    reply::{ApiError, Result},
    tokens::{Grant, Use},
};

pub(crate) const ACCOUNT_HEADER: &str = "Hookstead-Account";

/// Longer than any statement, long poll or test event may take.
const REQUEST_LIMIT: Duration = Duration::from_secs(45);

#[derive(Clone)]
pub(crate) enum Credential {
    None,
    /// An `Authorization` header that is wrong, expired or revoked.
    Invalid,
    OperatorKey,
    ApiKey(ApiKey),
    Session(User, SessionId),
}

/// The account that a request is for.
#[derive(Clone)]
pub(crate) enum Tenancy {
    NotNamed,
    /// It does not exist, or is not the caller's.
    NotFound,
    /// The caller is a member, and has not signed in through its provider as it requires.
    NeedsSignOn,
    /// A publisher's key has no role in it.
    Found(AccountScope, Option<Role>, Box<Account>),
}

impl Tenancy {
    pub(crate) fn found(self) -> Result<(AccountScope, Option<Role>, Account)> {
        match self {
            Self::Found(scope, role, account) => Ok((scope, role, *account)),
            Self::NotFound => Err(ApiError::not_found("account")),
            Self::NeedsSignOn => {
                Err(ApiError::new(403, "sso_required", "This account requires its own single sign-on."))
            }
            Self::NotNamed => Err(ApiError::new(
                400,
                "account_required",
                format!("Name the account with `{ACCOUNT_HEADER}: acct_…`."),
            )),
        }
    }
}

impl Credential {
    pub(crate) fn must_be_valid(&self) -> Result<()> {
        match self {
            Self::None => {
                Err(ApiError::unauthenticated("Send `Authorization: Bearer` with an API key or an access token."))
            }
            Self::Invalid => Err(ApiError::unauthenticated("The key or token is wrong, expired or revoked.")),
            _ => Ok(()),
        }
    }

    pub(crate) fn is_operator(&self) -> bool {
        matches!(self, Self::OperatorKey | Self::Session(User { operator: true, .. }, _))
    }

    pub(crate) fn id(&self) -> Option<Uuid> {
        match self {
            Self::ApiKey(key) => Some(key.id.uuid()),
            Self::Session(user, _) => Some(user.id.uuid()),
            _ => None,
        }
    }

    /// The user who signed in, or who made the key.
    pub(crate) fn person(&self) -> Option<UserId> {
        match self {
            Self::ApiKey(key) => key.created_by,
            Self::Session(user, _) => Some(user.id),
            _ => None,
        }
    }

    pub(crate) fn actor(&self) -> Actor {
        match self {
            Self::None | Self::Invalid => Actor { kind: ActorKind::Visitor, id: None, name: None },
            Self::OperatorKey => Actor { kind: ActorKind::Operator, id: None, name: Some("operator key".to_owned()) },
            Self::ApiKey(key) => {
                Actor { kind: ActorKind::ApiKey, id: Some(key.id.to_string()), name: Some(key.name.to_string()) }
            }
            Self::Session(user, _) => user.as_actor(),
        }
    }
}

pub(crate) async fn authenticate(
    api: web::Data<Api>,
    payload: web::Payload,
    request: ServiceRequest,
    next: Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    let too_slow =
        |_| ApiError::unavailable("The request took too long. Look at whether it took effect, then try again.");
    let prepare = async {
        let (credential, tenancy) =
            timeout(REQUEST_LIMIT, identify(&api, request.request())).await.map_err(too_slow)??;
        let most = if matches!(credential, Credential::None | Credential::Invalid) { SMALL_BODY } else { LARGEST_BODY };
        let account = if let Tenancy::Found(scope, ..) = &tenancy { scope.uuid() } else { Uuid::nil() };
        let memory =
            timeout(REQUEST_LIMIT, reserve_for_body(&api, request.request(), account, most)).await.map_err(too_slow)?;
        Ok::<_, ApiError>((credential, tenancy, RawBody::read(payload, most).await?, memory))
    };
    let mut response = match prepare.await {
        Err(error) => request.error_response(error),
        Ok((credential, tenancy, body, _memory)) => {
            request.extensions_mut().insert(credential);
            request.extensions_mut().insert(tenancy);
            request.extensions_mut().insert(body);
            timeout(REQUEST_LIMIT, next.call(request)).await.map_err(too_slow)??
        }
    };
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    Ok(response)
}

/// Reserves memory for the request's body. A small body takes no more than its connection does, so it is not counted.
pub(crate) async fn reserve_for_body(api: &Api, request: &HttpRequest, account: Uuid, most: usize) -> Option<Share> {
    let headers = request.headers();
    let length = headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    let bytes = length.or(headers.contains_key(header::TRANSFER_ENCODING).then_some(most))?.min(most);
    if bytes > SMALL_BODY { Some(api.body_memory.take(account.into(), account, bytes).await) } else { None }
}

pub(crate) async fn identify(api: &Api, request: &HttpRequest) -> Result<(Credential, Tenancy)> {
    let Some(authorization) = request.headers().get(header::AUTHORIZATION) else {
        return Ok((Credential::None, Tenancy::NotNamed));
    };
    let invalid = Ok((Credential::Invalid, Tenancy::NotNamed));
    let Some(token) = bearer_token(authorization) else { return invalid };
    let named = request
        .headers()
        .get(ACCOUNT_HEADER)
        .map(|id| id.to_str().ok()?.parse().ok().filter(|&id| id != AccountId::OPERATORS));
    let (pool, now) = (api.parts.database.pool(), api.parts.installation.clock.now());

    if is_operator_key(api, token) {
        let Some(named) = named else { return Ok((Credential::OperatorKey, Tenancy::NotNamed)) };
        Ok((Credential::OperatorKey, enter(&mut *pool.acquire().await?, named.map(as_operator)).await?))
    } else if token.starts_with(api_keys::PREFIX) {
        let db = &mut *pool.acquire().await?;
        let Some((scope, key)) = api_keys::authenticate(db, token, now).await? else { return invalid };
        let own =
            Some((scope, key.role.of_member())).filter(|_| named.is_none_or(|named| named == Some(scope.account_id())));
        match enter(db, own).await? {
            Tenancy::Found(.., account) if account.deleted_at.is_some() => invalid,
            tenancy => Ok((Credential::ApiKey(key), tenancy)),
        }
    } else if let Some(grant) = api.tokens.read::<Grant>(Use::Access, token, now) {
        let db = &mut *pool.acquire().await?;
        let Some(user) = sessions::user_of(db, grant.session, now).await? else { return invalid };
        let tenancy = match named {
            None => Tenancy::NotNamed,
            Some(named) if user.operator => enter(db, named.map(as_operator)).await?,
            Some(named) => enter_as_member(db, &user, named).await?,
        };
        Ok((Credential::Session(user, grant.session), tenancy))
    } else {
        invalid
    }
}

/// The keys are compared by their hashes, because `blake3::Hash` compares in constant time.
fn is_operator_key(api: &Api, token: &str) -> bool {
    let hash = |text: &str| blake3::hash(text.as_bytes());
    api.parts.operator_key.as_ref().is_some_and(|key| hash(key.expose()) == hash(token))
}

fn bearer_token(authorization: &HeaderValue) -> Option<&str> {
    let (scheme, token) = authorization.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| text::trim(token))
}

#[expect(clippy::disallowed_methods, reason = "an operator may act for any account")]
pub(crate) const OPERATORS_SCOPE: SystemScope = SystemScope::new_unchecked();

fn as_operator(account: AccountId) -> (AccountScope, Option<Role>) {
    (OPERATORS_SCOPE.scope_of(account), Some(Role::Admin))
}

async fn enter_as_member(db: &mut PgConnection, user: &User, named: Option<AccountId>) -> Result<Tenancy> {
    let mut own = members::accounts_of(db, user.id).await?.into_iter().filter(|(_, it)| user.may_open(it));
    match own.find(|(_, it)| Some(it.id) == named) {
        Some((_, membership)) if membership.sso_required && user.only_account.is_none() => Ok(Tenancy::NeedsSignOn),
        own => enter(db, own.map(|(scope, membership)| (scope, Some(membership.role)))).await,
    }
}

async fn enter(db: &mut PgConnection, allowed: Option<(AccountScope, Option<Role>)>) -> Result<Tenancy> {
    let Some((scope, role)) = allowed else { return Ok(Tenancy::NotFound) };
    match accounts::get(db, scope).await {
        Err(tenant_config::ConfigError::NotFound(_)) => Ok(Tenancy::NotFound),
        account => Ok(Tenancy::Found(scope, role, Box::new(account?))),
    }
}
