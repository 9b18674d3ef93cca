//! The lists that an operator and a customer open during an incident, with much history.

use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;

use crate::{
    load::SMALL,
    rig::{CONNECTIONS, LENGTH, Rig},
    server::OPERATOR,
};

const TRIES: usize = 5;

/// 1,000 accounts and a million deliveries, half of them in the first account. See `incident.sql`.
pub(crate) async fn lists() -> Result<String> {
    let mut rig = Rig::new(SMALL, 1000, json!({}), &[]).await?;
    rig.sink.gets(rig.load.run(CONNECTIONS, Some(1000), LENGTH).await?.len()).await?;
    let (key, server) = (rig.account.key.clone(), &mut rig.server);
    let replay = server.call(&key, "POST", "/v1/replays", json!({"select": {}, "new_id": true})).await?;
    let group = server.call(OPERATOR, "POST", "/v1/admin/replays", json!({"select": {}, "dry_run": true})).await?;
    while server.sql("SELECT EXISTS (SELECT FROM jobs WHERE status = 'running') OR EXISTS (SELECT FROM queue)").await?
        == "t"
    {
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    server.sql(include_str!("incident.sql")).await?;
    server.sql("VACUUM ANALYZE").await?;
    let renamed = server.sql("SELECT 'msg_' || replace(webhook_id::text, '-', '') FROM job_deliveries LIMIT 1").await?;
    let month = server.sql("SELECT to_char(now() - interval '1 month', 'YYYY-MM')").await?;
    let (job, group) = replay["id"].as_str().zip(group["id"].as_str()).context("no job")?;

    // Nothing has the status 418, and nothing was attempted in 2100, so those two look as far as a page may.
    let filters = format!(
        "response_status=5xx response_status=418 attempted_since=2020-01-01 attempted_since=2100-01-01 job_id={job} webhook_id={renamed}"
    );
    let own = filters.split(' ').flat_map(|filter| ["deliveries", "events"].map(|list| format!("{list}?{filter}")));
    let own = own.chain([format!("events/{renamed}/trace"), "events?delivery_status=failed".to_owned()]);
    let across = format!(
        "alerts?open=true destinations destinations?state=failing,down usage?month={month} job-groups job-groups/{group}/jobs \
         receipts accounts?external_id=none"
    );
    let paths = own.map(|path| (&*key, path)).chain(across.split(' ').map(|list| (OPERATOR, format!("admin/{list}"))));
    let mut lines = vec![format!(
        "with {} deliveries, the median of {TRIES}:",
        server.sql("SELECT count(*) FROM deliveries").await?
    )];
    for (key, path) in paths {
        let mut times = Vec::new();
        for _ in 0..TRIES {
            times.push(server.time(key, &format!("/v1/{path}")).await?);
        }
        times.sort();
        lines.push(format!("{:>4} ms  {path}", times[TRIES / 2].as_millis()));
    }
    Ok(lines.join("\n"))
}
