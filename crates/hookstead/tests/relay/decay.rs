//! A database that is large, or that vacuum is kept from. How fast is for the benchmark; these count the work.

use sqlx::{AssertSqlSafe, PgConnection};

use crate::{steady_load::SteadyLoad, support::*};

const QUICK: &[&str] = &["--retention-interval", "20ms"];
const HISTORY: &str = "events, dedup_keys, deliveries, attempts";

/// Rows for `count` events of the only endpoint, from `age` ago.
fn events_of(age: &str, count: i64) -> String {
    format!(
        "WITH made AS (
            SELECT account_id, id AS endpoint, now() - interval '{age}' AS at, (
                lpad(to_hex((extract(epoch FROM now() - interval '{age}') * 1000)::bigint), 12, '0') || '70008000'
                || lpad(to_hex(n), 12, '0')
            )::uuid AS id
            FROM endpoints, generate_series(1, {count}) AS n
        ), keys AS (INSERT INTO dedup_keys SELECT account_id, id, id FROM made), events AS (
            INSERT INTO events (account_id, id, endpoint_id, received_at, provider, event_type, method, query, headers, body)
            SELECT account_id, id, endpoint, at, 'github', 'push', '', '', '', '' FROM made
        )"
    )
}

#[tokio::test]
async fn long_trial_two_sweepers_beside_ingest_do_not_deadlock_and_progress_survives_a_kill() {
    const EXPIRED: i64 = 500_000;
    let relay = Relay::start_with(&["--roles", "ingest,api,delivery"]).await;
    let (account, app) = (relay.account().await, Receiver::accepting().await);
    let (_, endpoint) = (account.destination(&app).await, account.endpoint().await);
    relay.db.execute(&format!("{} SELECT", events_of("1 year", EXPIRED))).await;
    let oldest = async |table, id| {
        relay
            .db
            .texts(&format!(
                "SELECT {id}::text FROM {table} WHERE {id} IS NOT NULL ORDER BY account_id, {table}.{id} LIMIT 1"
            ))
            .await
    };
    let first_event = oldest("events", "id").await;

    let sweeper = || Launch::on(&relay.db.url).flags(QUICK).flags(&["--roles", "retention"]).start();
    let mut doomed = sweeper().await;
    until("a first batch", async || oldest("events", "id").await != first_event).await;
    doomed.end_by(Signal::SIGKILL).await;
    assert!((1..EXPIRED).contains(&relay.db.count("events").await));
    let (first, second, mut live) = tokio::join!(sweeper(), sweeper(), endpoint.publish_many(300));
    live.sort();
    let last_to_stay = || live[0].trim_start_matches("msg_").parse::<uuid::Uuid>().unwrap().to_string();
    until("all to go", async || oldest("dedup_keys", "event_id").await == [last_to_stay()]).await;
    app.gets_all(&live).await;
    assert_eq!((relay.db.count("events").await, relay.db.count("dedup_keys").await), (300, 300));
    assert!([&first, &second, &relay.node].iter().all(|node| !node.output().contains("deadlock")));
}

async fn run(db: &mut PgConnection, sql: &str) {
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(db).await.unwrap();
}

#[tokio::test]
async fn long_trial_delivery_goes_on_under_an_outside_snapshot_and_the_queue_is_clean_again_after_it() {
    let Relay { node, db } = Relay::undistributed().await;
    let (nodes, mut outsider) = ([node], db.connect().await);
    // Vacuum by the same rule, at a count that a test can reach.
    db.execute("ALTER TABLE queue SET (autovacuum_vacuum_threshold = 200)").await;
    let dead = async || db.count("pg_stat_user_tables, generate_series(1, n_dead_tup) WHERE relname = 'queue'").await;
    let load = SteadyLoad::prepare(&nodes).await;
    load.during(async {
        run(&mut outsider, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1").await;
        until("dead rows to pile up", async || dead().await > 1000).await;
        load.goes_on().await;
        run(&mut outsider, "COMMIT").await;
    })
    .await;
    assert_eq!(load.lost_nothing(&nodes[0]).await, 0);
    until("vacuum to clear the queue unaided", async || dead().await < 300).await;
}

/// Blocks of these tables and their indexes that have been read, by all sessions that have ended.
async fn blocks_read(db: &Db, tables: &str) -> i64 {
    let ours = "pg_stat_activity WHERE datname = current_database() AND application_name = 'hookstead'";
    until("the node's sessions to end", async || db.count(ours).await == 0).await;
    let blocks = format!(
        "SELECT sum(heap_blks_read + heap_blks_hit + idx_blks_read + idx_blks_hit)::text FROM pg_statio_user_tables
        WHERE relname = ANY ('{{{tables}}}')"
    );
    db.texts(&blocks).await[0].parse().unwrap()
}

#[tokio::test]
async fn a_queue_that_was_last_analysed_when_drained_is_still_read_by_lane() {
    const WAKES: i64 = 1000;
    let mut relay = Relay::undistributed().await;
    let (account, app) = (relay.account().await, Receiver::accepting().await);
    let (_, endpoint) = (account.destination(&app).await, account.endpoint().await);
    let pulled = account.create("/v1/destinations", json!({"name": "Laptop", "kind": "pull"})).await;
    relay.node.end_by(Signal::SIGTERM).await;

    // These rows belong to the account, but to neither of its lanes.
    let backlog = "INSERT INTO queue (account_id, id, event_id, destination_id, created_at, due_at, body_bytes)
        SELECT account_id, gen_random_uuid(), id, id, now(), clock_timestamp(), 0 FROM endpoints, generate_series(1, 30000)";
    // The statistics are left saying that each account has one row.
    let of_many_accounts = backlog.replace("SELECT account_id", "SELECT gen_random_uuid()");
    let wakes = format!(
        "INSERT INTO wakes SELECT account_id, id FROM destinations, generate_series(1, {WAKES}) WHERE settings->>'name' = 'App'"
    );
    let mut filler = relay.db.connect().await;
    for table in ["queue", "wakes"] {
        run(&mut filler, &format!("ALTER TABLE {table} SET (autovacuum_enabled = false)")).await;
    }
    let drain = "DELETE FROM wakes; DELETE FROM queue WHERE ctid > '(0,3)'";
    for step in
        [&of_many_accounts, &wakes, drain, "VACUUM ANALYZE", backlog, &wakes, "SELECT pg_stat_force_next_flush()"]
    {
        run(&mut filler, step).await;
    }
    let before = [blocks_read(&relay.db, "queue").await, blocks_read(&relay.db, "wakes").await];

    let mut node = Launch::on(&relay.db.url).flags(&["--roles", "ingest,api,delivery"]).start().await;
    app.gets_all(&[endpoint.via(&node).publish().await]).await;
    let pull = account.via(&node).post(&format!("/v1/destinations/{}/pull", text(&pulled["id"])), json!({})).await;
    assert_eq!(pull.expect(200)["data"].as_array().unwrap().len(), 1);
    node.end_by(Signal::SIGTERM).await;

    let queue = blocks_read(&relay.db, "queue").await - before[0];
    assert!((1..10_000).contains(&queue), "{queue} blocks, where one pass over the backlog takes 30,000");
    let wakes = blocks_read(&relay.db, "wakes").await - before[1];
    assert!((WAKES..20 * WAKES).contains(&wakes), "{wakes} blocks");
}

#[tokio::test]
async fn long_trial_with_a_million_events_a_start_a_scrape_and_the_first_pages_read_next_to_none_of_them() {
    let mut relay = Relay::undistributed().await;
    let (account, app) = (relay.account().await, Receiver::accepting().await);
    let (destination, endpoint) = (account.destination(&app).await.id, account.endpoint().await.id);
    relay.node.end_by(Signal::SIGTERM).await;
    let history = "
        , delivered AS (
            INSERT INTO deliveries (account_id, id, event_id, destination_id, created_at, finished_at, status)
            SELECT account_id, id, id, (SELECT id FROM destinations), at, at, 'delivered' FROM made
        ) SELECT";
    let mut filler = relay.db.connect().await;
    for table in ["events", "dedup_keys", "deliveries"] {
        run(&mut filler, &format!("ALTER TABLE {table} SET UNLOGGED, SET (autovacuum_enabled = false)")).await;
    }
    run(&mut filler, &format!("{} {history}; ANALYZE", events_of("1 hour", 1_000_000))).await;
    run(&mut filler, "SELECT pg_stat_force_next_flush()").await;
    let before = blocks_read(&relay.db, HISTORY).await;

    let mut node = relay.second_node().await;
    for path in ["/metrics", "/v1/admin/overview", "/v1/admin/accounts"] {
        assert_eq!(node.operator().get(path).await.status, 200);
    }
    let newest = text(&account.via(&node).read("/v1/events").await["data"][0]["id"]).to_owned();
    let lists = format!(
        "events?type=push events?type=none events?provider_event_id=none events?endpoint_id={endpoint} deliveries \
         deliveries?status=delivered deliveries?status=failed deliveries?status=pending deliveries?event_id={newest} \
         deliveries?destination_id={destination} deliveries?destination_id={destination}&status=failed \
         endpoints destinations rejections alerts jobs audit-log usage account traffic"
    );
    for list in lists.split(' ') {
        account.via(&node).read(&format!("/v1/{list}")).await;
    }
    node.end_by(Signal::SIGTERM).await;
    // The smallest index on these tables has over 6,000 blocks.
    let read = blocks_read(&relay.db, HISTORY).await - before;
    assert!((1..3000).contains(&read), "{read} blocks");
}
