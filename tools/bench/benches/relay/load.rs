use std::{
    fmt::Write as _,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use anyhow::Result;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use sha2::Sha256;
use tokio::task::JoinSet;

use crate::http::Wire;

pub(crate) const SECRET: &str = "the benchmark's secret";
pub(crate) const SMALL: usize = 1100;
pub(crate) const LARGE: usize = 8000;
const TEMPLATES: usize = 1000;

/// Each request's id says when it was due by this clock, so the sink can tell its delay.
pub(crate) static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

/// Like GitHub's: many URLs that share their stems, some hashes and some prose. It lacks the value of its last field.
pub(crate) fn unfinished_body(rng: &mut fastrand::Rng, bytes: usize) -> String {
    let mut word = |length| std::iter::repeat_with(|| rng.lowercase()).take(length).collect::<String>();
    let (owner, repository, mut commits) = (word(9), word(12), Vec::new());
    let stem = format!("https://api.github.com/repos/{owner}/{repository}");
    loop {
        let event = json!({"ref": "refs/heads/main", "repository": {"full_name": format!("{owner}/{repository}"), "url": stem}, "commits": commits});
        let text = event.to_string();
        if text.len() + 350 > bytes {
            return format!(r#"{},"push_id":"#, &text[..text.len() - 1]);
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

/// An event's id is random in front, as GitHub's is. Then come a serial number and `due`.
fn event_id(due: Instant) -> String {
    static SERIAL: AtomicUsize = AtomicUsize::new(0);
    let (noise, serial, micros) =
        (fastrand::u64(..), SERIAL.fetch_add(1, Ordering::Relaxed), (due - *EPOCH).as_micros());
    format!("{noise:016x}-{serial}-{micros}")
}

/// The start of a webhook, up to its id.
pub(crate) fn head(path: &str, due: Instant) -> String {
    format!("POST {path} HTTP/1.1\r\nX-GitHub-Delivery: {}\r\n", event_id(due))
}

/// The rest of a request whose body is about `bytes` long, and no longer.
pub(crate) fn signed_upload(bytes: usize) -> Result<String> {
    let mut rng = fastrand::Rng::with_seed(2);
    let pieces: Vec<_> = (0..100).map(|_| unfinished_body(&mut rng, LARGE)).collect();
    let (mut body, mut request) = (pieces.concat().repeat(bytes / 100 / LARGE + 2), String::new());
    body.truncate(bytes - 32);
    Template::new(body)?.finish(&mut request)?;
    Ok(request)
}

/// A whole webhook with this body, which must be a JSON object.
pub(crate) fn webhook(path: &str, body: &str) -> Result<String> {
    let mut request = head(path, Instant::now().max(*EPOCH));
    Template::new(format!(r#"{},"hook_id":"#, &body[..body.len() - 1]))?.finish(&mut request)?;
    Ok(request)
}

/// All but the end of a body, signed as far as it goes. So each request has a body of its own at little cost.
struct Template {
    body: String,
    mac: Hmac<Sha256>,
}

impl Template {
    fn new(body: String) -> Result<Self> {
        Ok(Self { mac: Hmac::new_from_slice(SECRET.as_bytes())?.chain_update(&body), body })
    }

    fn finish(&self, request: &mut String) -> Result<()> {
        let end = format!("{}}}", fastrand::u64(..));
        request.push_str("Host: bench\r\nContent-Type: application/json\r\nUser-Agent: GitHub-Hookshot/0\r\n");
        request.push_str("X-GitHub-Event: push\r\nX-Hub-Signature-256: sha256=");
        for half in self.mac.clone().chain_update(&end).finalize().into_bytes().chunks(16) {
            write!(request, "{:032x}", u128::from_be_bytes(half.try_into()?))?;
        }
        Ok(write!(request, "\r\nContent-Length: {}\r\n\r\n{}{end}", self.body.len() + end.len(), self.body)?)
    }
}

/// How events are put into requests. Where they have no header of their own, their id is their body's last value.
#[derive(Clone)]
pub(crate) enum Shape {
    Webhook,
    /// A webhook whose array `items` has this many events.
    Batch(usize),
    Published {
        api_key: String,
    },
}

#[derive(Clone)]
pub(crate) struct Load {
    pub(crate) shape: Shape,
    address: String,
    paths: Arc<[String]>,
    templates: Arc<[Template]>,
    pub(crate) body_bytes: usize,
}

impl Load {
    pub(crate) fn new(address: &str, paths: Vec<String>, about_bytes: usize) -> Result<Self> {
        let mut rng = fastrand::Rng::with_seed(1);
        let templates = (0..TEMPLATES).map(|_| Template::new(unfinished_body(&mut rng, about_bytes)));
        let templates: Arc<[_]> = templates.collect::<Result<_>>()?;
        Ok(Self {
            shape: Shape::Webhook,
            address: address.to_owned(),
            paths: paths.into(),
            body_bytes: templates[0].body.len() + 20,
            templates,
        })
    }

    pub(crate) fn for_path(&self, path: &str) -> Self {
        Self { paths: [path.to_owned()].into(), ..self.clone() }
    }

    pub(crate) fn to(&self, address: &str) -> Self {
        Self { address: address.to_owned(), ..self.clone() }
    }

    pub(crate) fn any_path(&self) -> &str {
        &self.paths[fastrand::usize(..self.paths.len())]
    }

    pub(crate) fn events_in_a_request(&self) -> usize {
        if let Shape::Batch(count) = self.shape { count } else { 1 }
    }

    fn write(&self, request: &mut String, due: Instant) -> Result<()> {
        let (path, template) = (self.any_path(), || &self.templates[fastrand::usize(..TEMPLATES)]);
        match &self.shape {
            Shape::Webhook => {
                request.push_str(&head(path, due));
                template().finish(request)
            }
            Shape::Batch(count) => {
                let items: Vec<_> =
                    (0..*count).map(|_| format!(r#"{}"{}"}}"#, template().body, event_id(due))).collect();
                write!(request, "POST {path} HTTP/1.1\r\n")?;
                Template::new(format!(r#"{{"items":[{}],"batch_id":"#, items.join(",")))?.finish(request)
            }
            Shape::Published { api_key } => {
                let id = event_id(due);
                let body = format!(r#"{{"type":"push","id":"{id}","data":{}"{id}"}}}}"#, template().body);
                write!(request, "POST /v1/events HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {api_key}\r\n")?;
                Ok(write!(request, "Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}", body.len())?)
            }
        }
    }

    /// Posts for `length`: as fast as replies come, or at a fixed rate. Then a delay counts from when the request was
    /// due, so a stall cannot hide. Gives the delay of each reply.
    pub(crate) async fn run(&self, connections: u32, rate: Option<u32>, length: Duration) -> Result<Vec<Duration>> {
        let (mut senders, started) = (JoinSet::new(), Instant::now().max(*EPOCH));
        for index in 0..connections {
            let (load, mut wire) = (self.clone(), Wire::connect(&self.address).await?);
            senders.spawn(async move {
                let (mut delays, mut request) = (Vec::new(), String::new());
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
                    request.clear();
                    load.write(&mut request, due)?;
                    wire.exchange(request.as_bytes()).await?;
                    delays.push(due.elapsed());
                }
                Ok(delays)
            });
        }
        Ok(senders.join_all().await.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }
}
