use actix_web::{delete, get, patch, post};
use domain::{AccountId, Email, Name, Page, Paging, PlanName, Secret};
use identity::{
    Role,
    api_keys::{self, NewApiKey},
    invitations::{self, NewInvitation},
    links::Issuer,
};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use tenant_config::{
    accounts::{self, Account, AccountChanges, AccountFilter},
    audit::Act,
    external::{self, ExternalRecord, Metadata},
};
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use crate::{
    access::Operator,
    input::{Body, Id, Listing},
    reply::{Reply, Result, ok},
    routes::{
        invitations::InvitationWithLink,
        retention_status::{self, RetentionStatus},
        storage::{self, AccountStorage},
    },
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(create).service(list).service(show).service(update).service(remove).service(restore);
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewAccount {
    name: Name,
    /// `business` by default.
    plan: Option<PlanName>,
    /// Is invited as an admin.
    owner_email: Option<Email>,
    /// Its id in your own systems. If an account has it already, the answer is a 409 and nothing is made.
    external_id: Option<Name>,
    metadata: Option<Metadata>,
}

#[derive(Serialize, ToSchema)]
struct AccountWithKey {
    #[serde(flatten)]
    account: Account,
    #[serde(flatten)]
    external: ExternalRecord,
    /// An admin's key. Shown this once.
    api_key: Secret,
    invitation: Option<InvitationWithLink>,
}

#[derive(Serialize, ToSchema)]
struct AccountWithStorage {
    #[serde(flatten)]
    account: Account,
    #[serde(flatten)]
    external: ExternalRecord,
    #[serde(flatten)]
    retention: RetentionStatus,
    storage: AccountStorage,
}

/// Adds what an operator sees beyond the accounts' settings.
async fn in_full(
    db: &mut PgConnection,
    operator: &Operator,
    accounts: Vec<Account>,
) -> Result<Vec<AccountWithStorage>> {
    let scopes: Vec<_> = accounts.iter().map(|account| operator.system().scope_of(account.id)).collect();
    let (mut records, mut shown) = (external::of_accounts(db, operator.system(), &scopes).await?, Vec::new());
    for ((account, storage), scope) in accounts.into_iter().zip(storage::of_accounts(db, &scopes).await?).zip(scopes) {
        let retention = retention_status::of(db, operator, scope, &account).await?;
        shown.push(AccountWithStorage {
            external: records.remove(&account.id).unwrap_or_default(),
            account,
            retention,
            storage,
        });
    }
    Ok(shown)
}

/// Create an account
#[utoipa::path(request_body = NewAccount, responses((status = 201, body = AccountWithKey)))]
#[post("/v1/admin/accounts")]
async fn create(operator: Operator, Body(new): Body<NewAccount>) -> Reply {
    let (mut change, now) = (operator.begin().await?, operator.now());
    let (scope, account) = accounts::create(&mut change, new.name, new.plan, now).await?;
    let external = ExternalRecord { external_id: new.external_id, metadata: new.metadata.unwrap_or_default() };
    external::save(&mut change, operator.system(), scope, &external).await?;
    let (_, api_key) = api_keys::create(&mut change, scope, NewApiKey::first(), None, now).await?;
    let mut invitation = None;
    if let Some(email) = new.owner_email {
        let owner = NewInvitation { email, role: Role::Admin };
        let (sent, link) =
            invitations::create(&mut change, operator.installation().tenant(scope), owner, Issuer::Operator(None))
                .await?;
        invitation = Some(InvitationWithLink { invitation: sent, url: link.url });
    }
    let act = Act::new("account.created", account.id).after(&account);
    change.concerning([scope]).created(act, &AccountWithKey { account, external, api_key, invitation }).await
}

/// List or search accounts
#[utoipa::path(params(AccountFilter, Paging), responses((status = 200, body = Page<AccountWithStorage>)))]
#[get("/v1/admin/accounts")]
async fn list(operator: Operator, Listing(filter, paging): Listing<AccountFilter>) -> Reply {
    let (db, system) = (&mut *operator.db().await?, operator.system());
    let Page { data, next_cursor } = accounts::list(db, system, &filter, paging).await?;
    ok(Page { data: in_full(db, &operator, data).await?, next_cursor })
}

/// Show an account
#[utoipa::path(params(("id" = AccountId, Path)), responses((status = 200, body = AccountWithStorage)))]
#[get("/v1/admin/accounts/{id}")]
async fn show(operator: Operator, Id(id): Id<AccountId>) -> Reply {
    let (db, scope) = (&mut *operator.db().await?, operator.scope_of(id)?);
    let account = accounts::get(db, scope).await?;
    operator.record_visit(db, scope).await?;
    ok(in_full(db, &operator, vec![account]).await?.pop())
}

/// Change an account: move it to another plan, override limits, suspend or resume it
#[utoipa::path(params(("id" = AccountId, Path)), request_body = AccountChanges, responses((status = 200, body = AccountWithStorage)))]
#[patch("/v1/admin/accounts/{id}")]
async fn update(operator: Operator, Id(id): Id<AccountId>, Body(changes): Body<AccountChanges>) -> Reply {
    let scope = operator.scope_of(id)?;
    let mut change = operator.begin().await?.concerning([scope]).settling();
    let changed = accounts::update(&mut change, scope, &changes, operator.now()).await?;
    let act = Act::new("account.updated", id).changing(&changed);
    let mut shown = in_full(&mut change, &operator, vec![changed.after]).await?.remove(0);
    let external = changes.applied_to(shown.external.clone());
    if external != shown.external {
        external::save(&mut change, operator.system(), scope, &external).await?;
        // The account's own log would show the operator's notes to its members.
        let labelled = Act::new("account.labelled", id).before(&shown.external).after(&external);
        change.record_for_operators(&labelled).await?;
        shown.external = external;
    }
    change.ok(act, &shown).await
}

/// Delete an account
///
/// It stops at once. It can be restored until the retention grace has passed, and is then purged.
#[utoipa::path(params(("id" = AccountId, Path)), responses((status = 204)))]
#[delete("/v1/admin/accounts/{id}")]
async fn remove(operator: Operator, Id(id): Id<AccountId>) -> Reply {
    let scope = operator.scope_of(id)?;
    let mut change = operator.begin().await?.concerning([scope]).settling();
    let account = accounts::delete(&mut change, scope, operator.now()).await?;
    change.no_content(Act::new("account.deleted", id).before(&account)).await
}

/// Undo an account's deletion
#[utoipa::path(params(("id" = AccountId, Path)), responses((status = 200, body = Account)))]
#[post("/v1/admin/accounts/{id}/restore")]
async fn restore(operator: Operator, Id(id): Id<AccountId>) -> Reply {
    let scope = operator.scope_of(id)?;
    let mut change = operator.begin().await?.concerning([scope]);
    let account = accounts::restore(&mut change, scope).await?;
    change.ok(Act::new("account.restored", id), &account).await
}
