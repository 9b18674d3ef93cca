//! Limits on guessing passwords and on asking for mail. They are counted in the database, so all nodes share them.

use std::net::{IpAddr, Ipv6Addr};

use domain::{AccountScope, ChannelId, Email, Span, Timestamp};
use sqlx::PgConnection;

use crate::{TokenHash, hash_token};

const WINDOW: Span = Span::minutes(15);

/// A budget for one address and one for one email address, whether or not that is a user's.
pub struct Throttle {
    keys: [TokenHash; 2],
    budgets: [i32; 2],
}

impl Throttle {
    pub fn failed_sign_ins(address: Option<IpAddr>, email: &Email) -> Self {
        Self::new("sign-in", address, email, [50, 10])
    }

    /// Choosing a password shows whether a namesake has it, so it is also a guess.
    pub fn chosen_passwords(address: Option<IpAddr>, email: &Email) -> Self {
        Self::new("choice", address, email, [200, 10])
    }

    pub fn requested_links(address: Option<IpAddr>, email: &Email) -> Self {
        Self::new("link", address, email, [20, 3])
    }

    pub fn test_messages(scope: AccountScope, channel: ChannelId) -> Self {
        Self {
            keys: [format!("tests of {scope:?}"), format!("tests of {channel}")].map(|key| hash_token(&key)),
            budgets: [30, 10],
        }
    }

    fn new(kind: &str, address: Option<IpAddr>, email: &Email, budgets: [i32; 2]) -> Self {
        // One subscriber has a whole /64.
        let network = address.map(|address| match address {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        });
        Self {
            keys: [format!("{kind} from {network:?}"), format!("{kind} for {email}")].map(|key| hash_token(&key)),
            budgets,
        }
    }

    /// How long until the next try, if either budget is spent.
    pub async fn wait(&self, db: &mut PgConnection, now: Timestamp) -> sqlx::Result<Option<Span>> {
        self.wait_if_counted(db, self.budgets, now).await
    }

    /// Counts this try, and says how long to wait if it was one too many. Counting locks the rows, so in a transaction
    /// that is rolled back on a refusal, tries that come together cannot pass the budget.
    pub async fn take(&self, db: &mut PgConnection, now: Timestamp) -> sqlx::Result<Option<Span>> {
        self.spend(db, now).await?;
        self.wait_if_counted(db, self.budgets.map(|budget| budget + 1), now).await
    }

    async fn wait_if_counted(
        &self,
        db: &mut PgConnection,
        counts: [i32; 2],
        now: Timestamp,
    ) -> sqlx::Result<Option<Span>> {
        let until = sqlx::query_scalar!(
            "
            SELECT max(expires_at) FROM throttles JOIN unnest($1::bytea[], $2::integer[]) AS limits (key_hash, budget)
            USING (key_hash) WHERE count >= budget AND expires_at > $3
            ",
            &self.keys as _,
            &counts,
            now,
        );
        Ok(until.fetch_one(db).await?.map(|until| Span::from((until - now).num_milliseconds())))
    }

    pub async fn spend(&self, db: &mut PgConnection, now: Timestamp) -> sqlx::Result<()> {
        sqlx::query!(
            "
            INSERT INTO throttles (key_hash, count, expires_at) SELECT unnest($1::bytea[]), 1, $3
            ON CONFLICT (key_hash) DO UPDATE SET
                count = CASE WHEN throttles.expires_at > $2 THEN throttles.count + 1 ELSE 1 END,
                expires_at = CASE WHEN throttles.expires_at > $2 THEN throttles.expires_at ELSE $3 END
            ",
            &self.keys as _,
            now,
            now + WINDOW,
        )
        .execute(db)
        .await
        .map(drop)
    }

    /// Gives the email address its budget back, and leaves the address's.
    pub(super) async fn forgive(&self, db: &mut PgConnection) -> sqlx::Result<()> {
        sqlx::query!("DELETE FROM throttles WHERE key_hash = $1", &self.keys[1]).execute(db).await.map(drop)
    }
}
