//! What a script costs its own account, and what hostile ones cost another.

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    load::LARGE,
    neighbours::{fill, time_to_receiver},
    rig::Rig,
    sink::Sink,
    throughput::{beside_plain, closely},
};

const SUMMARY: &str =
    "return { body: { text: `${event.body.commits.length} commits to ${event.body.repository.full_name}` } };";
const WHOLE_BODY: &str = "return { body: { ...event.body, source: event.provider } };";
const HOSTILE: [&str; 6] = [
    "for (;;);",
    "Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1);",
    "for (const all = []; ; ) all.push(new Array(1e5).fill(0));",
    "(function deeper() { return [deeper()]; })();",
    "return { body: 'x'.repeat(3e7) };",
    "Object.preventExtensions(globalThis); Object.prototype.left = 1;",
];

fn transform(statements: &str) -> Value {
    json!({"script": format!("function transform(event) {{ {statements} }}")})
}

async fn rig_with(statements: &str) -> Result<Rig> {
    let mut rig = Rig::plain(LARGE).await?;
    rig.change(json!({"transform": transform(statements)})).await.map(|()| rig)
}

pub(crate) async fn beside_none() -> Result<String> {
    let summary = closely([rig_with(SUMMARY).await?, Rig::plain(LARGE).await?]).await?;
    Ok(format!("a summary: {summary}\nthe whole body: {}", beside_plain(&rig_with(WHOLE_BODY).await?, LARGE).await?))
}

/// The delay grows with the tables, which autovacuum analyses meanwhile. So the same accounts first join with harmless scripts.
pub(crate) async fn beside_hostile() -> Result<String> {
    Ok([beside_others("harmless", &[SUMMARY]).await?, beside_others("hostile", &HOSTILE).await?].join("\n"))
}

/// One account with a script at 200 events a second, as more and more accounts with these scripts join it.
async fn beside_others(kind: &str, scripts: &[&str]) -> Result<String> {
    let (mut rig, mut scripts) = (rig_with(SUMMARY).await?, scripts.iter().cycle());
    time_to_receiver(&rig).await?;
    let mut lines = vec![format!("to receiver alone: {}", time_to_receiver(&rig).await?)];
    let others_sink = Sink::start(true)?;
    for (added, in_all) in [(1, 1), (5, 6), (54, 60)] {
        for statements in scripts.by_ref().take(added) {
            let destination = json!({"url": others_sink.url, "transform": transform(statements)});
            fill(&mut rig, destination, 200).await?;
        }
        lines.push(format!("beside {in_all} {kind}: {}", time_to_receiver(&rig).await?));
    }
    Ok(format!("{}; {} MB", lines.join("\n"), rig.server.peak_mb()?))
}
