//! The settings under which statements run, and the three ways of giving them.
//!
//! A direct connection takes them once. Behind a pooler a connection is ours for one transaction only, so those for
//! the pool become the role's defaults in this database, and each use of an own connection is a transaction that brings its own.

/// How a node's connections appear in `pg_stat_activity`.
pub(crate) const NODE_NAME: &str = "hookstead";

type Setting = (&'static str, &'static str);

/// A statement runs on after its caller has gone, so the server needs limits of its own.
const FOR_ALL: [Setting; 6] = [
    ("statement_timeout", "15s"),
    ("lock_timeout", "5s"),
    ("idle_in_transaction_session_timeout", "10s"),
    // No other limit ends a statement that holds locks while it sends its rows to a node that has frozen.
    ("tcp_user_timeout", "10s"),
    ("tcp_keepalives_idle", "60s"),
    ("jit", "off"),
];

/// Lists have optional filters, so the best index depends on the values.
const FOR_POOL: [Setting; 1] = [("plan_cache_mode", "force_custom_plan")];

/// The queue goes from empty to millions of rows faster than statistics follow. Every statement on an own connection looks
/// rows up by index, so it is planned once, and never as the scan that would suit an empty table.
const BY_INDEX: [Setting; 7] = [
    ("plan_cache_mode", "force_generic_plan"),
    ("enable_seqscan", "off"),
    ("enable_bitmapscan", "off"),
    ("enable_hashjoin", "off"),
    ("enable_mergejoin", "off"),
    ("enable_material", "off"),
    // For a queue that it last saw drained, the planner would sort all of an account's rows to find a lane's first few.
    ("enable_sort", "off"),
];

/// One account's locked row may delay the others that share the connection by no more than this.
const WHEN_SHARED: Setting = ("lock_timeout", "100ms");

fn for_own(goes_through_citus: bool, is_shared: bool) -> Vec<Setting> {
    // Citus finds the shard by the values, so it plans each statement anew in any case.
    let custom_plans = FOR_POOL.into_iter().filter(|_| goes_through_citus);
    BY_INDEX.into_iter().chain(custom_plans).chain(is_shared.then_some(WHEN_SHARED)).collect()
}

pub(crate) fn for_pool_connection() -> String {
    script("SET", &FOR_POOL)
}

pub(crate) fn for_own_connection(goes_through_citus: bool, is_shared: bool) -> String {
    script("SET", &for_own(goes_through_citus, is_shared))
}

pub(crate) fn begin_as_own(goes_through_citus: bool, is_shared: bool) -> String {
    format!("BEGIN; {}", script("SET LOCAL", &for_own(goes_through_citus, is_shared)))
}

pub(crate) fn as_defaults(database: &str) -> String {
    script(&format!(r#"ALTER ROLE CURRENT_USER IN DATABASE "{}" SET"#, database.replace('"', "\"\"")), &FOR_POOL)
}

/// A 2xx promises a durable commit, whatever the server's default is. A default that asks for more is left as it is.
fn script(set: &str, own: &[Setting]) -> String {
    let plain: String = FOR_ALL.iter().chain(own).map(|(name, value)| format!("{set} {name} = '{value}'; ")).collect();
    format!(
        "{plain} DO $durable$ BEGIN
            IF current_setting('synchronous_commit') = 'off' THEN {set} synchronous_commit = on; END IF;
        END $durable$"
    )
}

/// Puts the choice of the schema, which is already quoted, before a script.
pub(crate) fn in_schema(schema: Option<&str>, script: String) -> String {
    match schema {
        Some(schema) => format!("SET search_path = {schema}; {script}"),
        None => script,
    }
}
