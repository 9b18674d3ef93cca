//! Limits on guessing passwords and on asking for mail. They are counted in the database, so all nodes share them.
//!
//! A try comes from a source, such as an IP address, and aims at a target, such as an email address. Three things are
//! counted: a source's tries, its tries at one target, and how many sources have tried a target. So one source cannot
//! use up a target's budget, and many sources together still get only a bounded number of tries.

use std::net::{IpAddr, Ipv6Addr};

use domain::{AccountScope, ChannelId, Email, Span, Timestamp, UserId};
use sqlx::PgConnection;
use tenant_config::{TokenHash, hash_token};

use crate::User;

const WINDOW: Span = Span::minutes(15);

/// Where a request came from.
#[derive(Debug, Clone, Copy)]
pub enum Source {
    Client(IpAddr),
    /// An address that may stand for everyone, such as a tunnel's. To refuse it outright would lock all users out.
    Shared(Option<IpAddr>),
}

struct Budgets {
    of_source: i32,
    /// The tries of one source at one target.
    of_pair: i32,
    /// What `of_pair` falls to when the source's own budget is spent. Zero refuses the source outright.
    of_pair_past_source: i32,
    sources_of_target: i32,
}

/// A target need not exist, so a refusal does not tell whether an email address is a user's.
pub struct Throttle {
    source: TokenHash,
    target: TokenHash,
    budgets: Budgets,
}

impl Throttle {
    pub fn failed_sign_ins(source: Source, email: &Email) -> Self {
        let budgets = Budgets { of_source: 50, of_pair: 10, of_pair_past_source: 3, sources_of_target: 10 };
        Self::new("sign-in", source, email, budgets)
    }

    /// A separate budget for a caller who has signed in as this user before, which strangers cannot spend.
    pub fn failed_sign_ins_of_known(user: UserId) -> Self {
        Self {
            source: hash_token(&format!("sign-in from a browser of {user}")),
            target: hash_token(&format!("sign-in for {user}")),
            budgets: Budgets { of_source: 10, of_pair: 10, of_pair_past_source: 0, sources_of_target: 10 },
        }
    }

    /// A stranger who spends this budget does not lock the user out, because each try mailed them a working link.
    pub fn requested_resets(source: Source, email: &Email) -> Self {
        let budgets = Budgets { of_source: 20, of_pair: 3, of_pair_past_source: 1, sources_of_target: 3 };
        Self::new("reset", source, email, budgets)
    }

    /// A sign-up mails any address, so a shared source gets no more of them than a client does.
    pub fn requested_sign_ups(source: Source, email: &Email) -> Self {
        let budgets = Budgets { of_source: 20, of_pair: 3, of_pair_past_source: 0, sources_of_target: 3 };
        Self::new("link", source, email, budgets)
    }

    pub fn test_messages(scope: AccountScope, channel: ChannelId) -> Self {
        Self {
            source: hash_token(&format!("tests of {scope:?}")),
            target: hash_token(&format!("tests of {channel}")),
            budgets: Budgets { of_source: 30, of_pair: 10, of_pair_past_source: 0, sources_of_target: 10 },
        }
    }

    fn new(kind: &str, source: Source, email: &Email, budgets: Budgets) -> Self {
        let (address, budgets) = match source {
            Source::Client(address) => (Some(address), Budgets { of_pair_past_source: 0, ..budgets }),
            Source::Shared(address) => (address, budgets),
        };
        // One subscriber has a whole /64.
        let network = address.map(|address| match address {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        });
        let (source, target) = (format!("{kind} from {network:?}"), format!("{kind} for {email}"));
        Self { source: hash_token(&source), target: hash_token(&target), budgets }
    }

    /// The key for this source's tries at this target. It begins with the target's key, so that all of a target's
    /// counts can be found together.
    fn pair(&self) -> Vec<u8> {
        [self.target, self.source].concat()
    }

    /// How long until the next try, if a budget is spent.
    pub async fn wait(&self, db: &mut PgConnection, now: Timestamp) -> sqlx::Result<Option<Span>> {
        self.wait_if_over(db, 0, now).await
    }

    /// Counts this try, and says how long to wait if it was one too many. Counting locks the rows, so in a transaction
    /// that is rolled back on a refusal, tries that come together cannot pass the budget.
    pub async fn take(&self, db: &mut PgConnection, now: Timestamp) -> sqlx::Result<Option<Span>> {
        self.spend(db, now).await?;
        self.wait_if_over(db, 1, now).await
    }

    /// `counted` is 1 if the counts already hold the try in question, and otherwise 0.
    async fn wait_if_over(&self, db: &mut PgConnection, counted: i32, now: Timestamp) -> sqlx::Result<Option<Span>> {
        let pair = self.pair();
        let rows = sqlx::query!(
            "SELECT key_hash, count, expires_at FROM throttles WHERE key_hash IN ($1, $2, $3) AND expires_at > $4",
            &self.source,
            &pair,
            &self.target,
            now,
        );
        let rows = rows.fetch_all(db).await?;
        let spent_until = |key: &[u8], budget: i32| {
            rows.iter().find(|row| row.key_hash == key && row.count - counted >= budget).map(|row| row.expires_at)
        };
        let Budgets { of_source, of_pair, of_pair_past_source, sources_of_target } = self.budgets;
        let source_until = match of_pair_past_source {
            0 => spent_until(&self.source, of_source),
            budget => spent_until(&self.source, of_source).min(spent_until(&pair, budget)),
        };
        let until = source_until.max(spent_until(&pair, of_pair)).max(spent_until(&self.target, sources_of_target));
        Ok(until.map(|until| Span::from((until - now).num_milliseconds())))
    }

    pub async fn spend(&self, db: &mut PgConnection, now: Timestamp) -> sqlx::Result<()> {
        count(db, &self.source, now).await?;
        if count(db, &self.pair(), now).await? == 1 {
            count(db, &self.target, now).await?;
        }
        Ok(())
    }

    /// Counts a try as if each came from a new source. This is for someone who knows the password and is guessing at the
    /// code, who is no stranger and must not get ten tries from each address.
    pub async fn spend_in_full(&self, db: &mut PgConnection, now: Timestamp) -> sqlx::Result<()> {
        for key in [&self.source[..], &self.pair(), &self.target] {
            count(db, key, now).await?;
        }
        Ok(())
    }

    /// Gives the target its budget back, from every source, and leaves the sources' own counts.
    pub(crate) async fn forgive(&self, db: &mut PgConnection) -> sqlx::Result<()> {
        let delete =
            sqlx::query!("DELETE FROM throttles WHERE key_hash BETWEEN $1 AND $2", &self.target, self.last_pair());
        delete.execute(db).await.map(drop)
    }

    fn last_pair(&self) -> Vec<u8> {
        [self.target, [u8::MAX; 32]].concat()
    }
}

/// Until when the user's sign-ins are refused, from everywhere or from some address.
pub async fn locked_until(db: &mut PgConnection, user: &User, now: Timestamp) -> sqlx::Result<Option<Timestamp>> {
    let throttle = Throttle::failed_sign_ins(Source::Shared(None), &user.email);
    sqlx::query_scalar!(
        "
        SELECT max(expires_at) FROM throttles
        WHERE key_hash BETWEEN $1 AND $2 AND expires_at > $3 AND count >= CASE WHEN key_hash = $1 THEN $4::integer ELSE $5 END
        ",
        &throttle.target,
        throttle.last_pair(),
        now,
        throttle.budgets.sources_of_target,
        throttle.budgets.of_pair,
    )
    .fetch_one(db)
    .await
}

/// Forgets the user's failed sign-ins. An address that has failed for many users stays refused.
pub async fn unlock(db: &mut PgConnection, user: &User) -> sqlx::Result<()> {
    let known = Throttle::failed_sign_ins_of_known(user.id);
    sqlx::query!("DELETE FROM throttles WHERE key_hash = $1", &known.source).execute(&mut *db).await?;
    known.forgive(db).await?;
    Throttle::failed_sign_ins(Source::Shared(None), &user.email).forgive(db).await
}

/// Adds one to a count, and returns its total in the current window.
async fn count(db: &mut PgConnection, key: &[u8], now: Timestamp) -> sqlx::Result<i32> {
    sqlx::query_scalar!(
        "
        INSERT INTO throttles (key_hash, count, expires_at) VALUES ($1, 1, $3)
        ON CONFLICT (key_hash) DO UPDATE SET
            count = CASE WHEN throttles.expires_at > $2 THEN throttles.count + 1 ELSE 1 END,
            expires_at = CASE WHEN throttles.expires_at > $2 THEN throttles.expires_at ELSE $3 END
        RETURNING count
        ",
        key,
        now,
        now + WINDOW,
    )
    .fetch_one(db)
    .await
}
