use uuid::Uuid;

use crate::AccountId;

/// Proof that the caller acts for one account. Storage functions ask for it, so a query that forgets the
/// account does not compile.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct AccountScope(AccountId);

impl AccountScope {
    /// Only for code that has checked a credential, found an endpoint by its token or claimed background work.
    /// `clippy.toml` bans it everywhere else.
    pub const fn vouch_for(account: AccountId) -> Self {
        Self(account)
    }

    pub const fn account_id(self) -> AccountId {
        self.0
    }

    pub const fn uuid(self) -> Uuid {
        self.0.uuid()
    }
}
