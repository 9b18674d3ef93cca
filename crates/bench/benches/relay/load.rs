use std::{
    fmt::Write as _,
    io::Write as _,
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use tokio::task::JoinSet;

use crate::http::Wire;

pub(crate) const SECRET: &str = "the benchmark's secret";
const DISTINCT_BODIES: usize = 1000;

/// Each request's id says when it was due by this clock, so the sink can tell its delay.
pub(crate) static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

/// Like GitHub's: many URLs that share their stems, some hashes and some prose.
fn body(rng: &mut fastrand::Rng, bytes: usize) -> String {
    let mut word = |length| std::iter::repeat_with(|| rng.lowercase()).take(length).collect::<String>();
    let (owner, repository, mut commits) = (word(9), word(12), Vec::new());
    let stem = format!("https://api.github.com/repos/{owner}/{repository}");
    loop {
        let event = json!({"ref": "refs/heads/main", "repository": {"full_name": format!("{owner}/{repository}"), "url": stem}, "commits": commits});
        if event.to_string().len() + 400 > bytes {
            return event.to_string();
        }
        let (id, login) = (word(40), word(8));
        commits.push(json!({
            "id": id, "message": ([4, 7, 3, 9, 5, 6].map(&mut word).join(" ")), "distinct": true,
            "url": format!("{stem}/commits/{id}"), "comments_url": format!("{stem}/commits/{id}/comments"),
            "statuses_url": format!("{stem}/statuses/{id}"),
            "author": {"login": login, "type": "User", "site_admin": false, "url": format!("https://api.github.com/users/{login}"),
                "followers_url": format!("https://api.github.com/users/{login}/followers"),
                "repos_url": format!("https://api.github.com/users/{login}/repos")},
        }));
    }
}

#[derive(Clone)]
pub(crate) struct Load {
    address: String,
    paths: Arc<[String]>,
    /// The rest of a request after its id: the signature and the body.
    tails: Arc<[String]>,
    pub(crate) body_bytes: usize,
}

impl Load {
    pub(crate) fn new(address: &str, paths: Vec<String>, about_bytes: usize) -> anyhow::Result<Self> {
        let (mut rng, mac) = (fastrand::Rng::with_seed(1), Hmac::<sha2::Sha256>::new_from_slice(SECRET.as_bytes())?);
        let bodies: Vec<_> = (0..DISTINCT_BODIES).map(|_| body(&mut rng, about_bytes)).collect();
        let tail = |body: &String| {
            let tag = mac.clone().chain_update(body).finalize().into_bytes();
            let hex = tag.iter().fold(String::new(), |mut hex, byte| (write!(hex, "{byte:02x}"), hex).1);
            let headers = "Host: bench\r\nContent-Type: application/json\r\nUser-Agent: GitHub-Hookshot/0\r\nX-GitHub-Event: push";
            format!("{headers}\r\nX-Hub-Signature-256: sha256={hex}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
        };
        Ok(Self {
            address: address.to_owned(),
            paths: paths.into(),
            body_bytes: bodies[0].len(),
            tails: bodies.iter().map(tail).collect(),
        })
    }

    /// Posts for `length`: as fast as replies come, or at a fixed rate. Then a delay counts from when the request was
    /// due, so a stall cannot hide. Gives the delay of each reply.
    pub(crate) async fn run(
        &self,
        connections: u32,
        rate: Option<u32>,
        length: Duration,
    ) -> anyhow::Result<Vec<Duration>> {
        let (mut senders, started) = (JoinSet::new(), Instant::now().max(*EPOCH));
        for index in 0..connections {
            let (load, mut wire) = (self.clone(), Wire::connect(&self.address).await?);
            senders.spawn(async move {
                let (mut delays, mut request) = (Vec::new(), Vec::new());
                for turn in 0.. {
                    let due = rate.map_or_else(Instant::now, |rate| {
                        started + Duration::from_secs(1) * (turn * connections + index) / rate
                    });
                    if due >= started + length {
                        break;
                    }
                    if due > Instant::now() {
                        tokio::time::sleep_until(due.into()).await;
                    }
                    // The timer's own tick is not the server's delay.
                    let due = if due.elapsed() < Duration::from_millis(2) { Instant::now() } else { due };
                    let (path, tail) = (
                        &load.paths[fastrand::usize(..load.paths.len())],
                        &load.tails[fastrand::usize(..DISTINCT_BODIES)],
                    );
                    request.clear();
                    let (id, due_micros) = (fastrand::u64(..), (due - *EPOCH).as_micros());
                    write!(request, "POST {path} HTTP/1.1\r\nX-GitHub-Delivery: {id:016x}-{due_micros}\r\n{tail}")?;
                    anyhow::ensure!(
                        wire.exchange(&request).await?.header("hookstead-status") == Some("accepted"),
                        "not accepted"
                    );
                    delays.push(due.elapsed());
                }
                Ok(delays)
            });
        }
        Ok(senders.join_all().await.into_iter().collect::<anyhow::Result<Vec<_>>>()?.concat())
    }
}
