use std::sync::LazyLock;

use reqwest::header::HeaderMap;
use serde_json::Value;

use super::{Balancer, Launch, text};

/// Each test has its own runtime, and a connection dies with the runtime that opened it, so none is kept.
#[expect(clippy::disallowed_methods, reason = "the tests dial only their own listeners")]
static HTTP: LazyLock<reqwest::Client> = LazyLock::new(|| {
    let client = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0);
    client.redirect(reqwest::redirect::Policy::none()).build().unwrap()
});

#[derive(Clone)]
pub(crate) struct Client {
    pub(crate) base: String,
    pub(crate) balancer: Option<Balancer>,
    headers: Vec<(String, Vec<u8>)>,
}

#[derive(Debug)]
pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) bytes: Vec<u8>,
    /// Null if it is not JSON.
    pub(crate) json: Value,
}

impl Client {
    pub(crate) fn new(base: &str) -> Self {
        Self { base: base.to_owned(), balancer: None, headers: Vec::new() }
    }

    pub(crate) fn with(&self, name: &str, value: impl AsRef<[u8]>) -> Self {
        let mut client = self.clone();
        client.headers.retain(|(known, _)| !known.eq_ignore_ascii_case(name));
        client.headers.push((name.to_owned(), value.as_ref().to_vec()));
        client
    }

    pub(crate) fn bearing(&self, token: &str) -> Self {
        self.with("authorization", format!("Bearer {token}"))
    }

    pub(crate) fn at(&self, base: &str) -> Self {
        Self { base: base.to_owned(), balancer: None, ..self.clone() }
    }

    pub(crate) fn below(&self, path: &str) -> Self {
        Self { base: format!("{}{path}", self.base), ..self.clone() }
    }

    pub(crate) fn behind(self, balancer: Option<Balancer>) -> Self {
        Self { balancer, ..self }
    }

    fn url_of(&self, path: &str) -> String {
        let url = format!("{}{path}", self.base);
        self.balancer.as_ref().map(|balancer| balancer.route(&url)).unwrap_or(url)
    }

    /// A command of the command line, with this client's credential. Its words hold no spaces.
    pub(crate) fn command(&self, line: &str) -> Launch {
        let (_, bearer) = self.headers.iter().find(|(name, _)| name == "authorization").unwrap();
        Launch::command(&line.split(' ').collect::<Vec<_>>())
            .env("HOOKSTEAD_URL", &self.url_of(""))
            .env("HOOKSTEAD_API_KEY", str::from_utf8(bearer).unwrap().trim_start_matches("Bearer "))
    }

    /// What a command that succeeds prints for a person.
    pub(crate) async fn shown(&self, line: &str) -> String {
        let (succeeded, output) = self.command(line).finish().await;
        assert!(succeeded, "{line}: {output}");
        output
    }

    /// What a command that succeeds prints with `--json`.
    pub(crate) async fn run(&self, line: &str) -> Value {
        serde_json::from_str(self.shown(&format!("{line} --json")).await.lines().last().unwrap()).unwrap()
    }

    pub(crate) async fn try_send(
        &self,
        method: &str,
        path: &str,
        body: impl Into<reqwest::Body>,
    ) -> reqwest::Result<Reply> {
        let request = HTTP.request(method.to_uppercase().parse().unwrap(), self.url_of(path)).body(body);
        let response =
            self.headers.iter().fold(request, |request, (name, value)| request.header(name, &value[..])).send().await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let bytes = response.bytes().await?.to_vec();
        Ok(Reply { status, headers, json: serde_json::from_slice(&bytes).unwrap_or_default(), bytes })
    }

    pub(crate) async fn send(&self, method: &str, path: &str, body: impl Into<reqwest::Body>) -> Reply {
        self.try_send(method, path, body).await.unwrap()
    }

    pub(crate) async fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "").await
    }

    pub(crate) async fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, "").await
    }

    pub(crate) async fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, body.to_string()).await
    }

    pub(crate) async fn patch(&self, path: &str, body: Value) -> Reply {
        self.send("PATCH", path, body.to_string()).await
    }

    pub(crate) async fn create(&self, path: &str, body: Value) -> Value {
        self.post(path, body).await.expect(201)
    }

    pub(crate) async fn read(&self, path: &str) -> Value {
        self.get(path).await.expect(200)
    }

    /// Every page of it.
    pub(crate) async fn list(&self, path: &str) -> Vec<Value> {
        let (mut rows, mut cursor, joint) = (Vec::new(), String::new(), if path.contains('?') { '&' } else { '?' });
        loop {
            let page = self.read(&format!("{path}{joint}limit=250&cursor={cursor}")).await;
            rows.extend(page["data"].as_array().unwrap().iter().cloned());
            match page["next_cursor"].as_str() {
                Some(next) => cursor = next.to_owned(),
                None => return rows,
            }
        }
    }
}

impl Reply {
    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).unwrap_or_else(|| panic!("no {name} header")).to_str().unwrap()
    }

    #[track_caller]
    pub(crate) fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text());
        self.json
    }

    /// The field that a 422 names.
    #[track_caller]
    pub(crate) fn invalid_field(self) -> String {
        text(&self.expect(422)["errors"][0]["field"]).to_owned()
    }

    /// The event's id, from an answer of the `/in` route with this status.
    #[track_caller]
    pub(crate) fn event(self, status: &str) -> String {
        assert_eq!(
            (self.status, self.header("hookstead-status"), &self.json["status"]),
            (200, status, &status.into()),
            "{}",
            self.text()
        );
        text(&self.json["event_id"]).to_owned()
    }
}
