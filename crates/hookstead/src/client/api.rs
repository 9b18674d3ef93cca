use std::{env, time::Duration};

use anyhow::{Context, anyhow};
use domain::{DestinationUrl, Problem, Secret};
use reqwest::{Method, Response, header, redirect};
use serde_json::Value;

use super::table;
use crate::terminal::{Progress, say};

/// Longer than the longest poll.
const SILENCE_LIMIT: Duration = Duration::from_secs(50);

/// Between tries of a request that is worth retrying.
pub(super) const RECONNECT_PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone, clap::Args)]
#[group(id = "connection")]
#[command(next_help_heading = "Connection")]
pub(super) struct Options {
    /// Where the relay is
    #[arg(long, global = true, env = "HOOKSTEAD_URL", default_value = "http://127.0.0.1:8080")]
    url: DestinationUrl,

    /// An API key [default: HOOKSTEAD_OPERATOR_KEY]
    #[arg(long, global = true, env = "HOOKSTEAD_API_KEY", hide_env_values = true)]
    key: Option<Secret>,

    /// The account that an operator acts for, by its id, its external id or its name
    #[arg(long, global = true, env = "HOOKSTEAD_ACCOUNT")]
    pub(super) account: Option<String>,

    /// Print JSON in place of tables
    #[arg(long, global = true)]
    json: bool,
}

/// An error reply from the relay, as opposed to a failure to reach it.
#[derive(Debug, derive_more::Display)]
#[display("{} ({} {})", _0.detail, _0.status, _0.code)]
pub(super) struct Refusal(pub(super) Problem);

impl std::error::Error for Refusal {}

/// Whether the error may pass. If so, this also prints that the command is trying again.
pub(super) fn is_worth_retrying(error: &anyhow::Error) -> bool {
    let is_passing = error.downcast_ref().is_none_or(|Refusal(problem)| problem.status >= 500 || problem.status == 429);
    if is_passing {
        Progress::default().show(format!("{error:#}; trying again"));
    }
    is_passing
}

#[derive(Clone)]
pub(super) struct Api {
    http: reqwest::Client,
    options: Options,
    key: Secret,
}

impl Api {
    pub(super) fn new(options: Options) -> anyhow::Result<Self> {
        let key = options.key.clone().or_else(|| env::var("HOOKSTEAD_OPERATOR_KEY").ok()?.parse().ok());
        #[expect(clippy::disallowed_methods, reason = "whoever runs the command aims it at their own relay")]
        let mut http = reqwest::Client::builder().read_timeout(SILENCE_LIMIT).connect_timeout(Duration::from_secs(10));
        // A POST that follows a redirect becomes a GET, which would change nothing and still succeed.
        http = http.redirect(redirect::Policy::none());
        if matches!(options.url.as_url().host_str(), Some("127.0.0.1" | "localhost" | "[::1]")) {
            http = http.no_proxy();
        }
        Ok(Self { http: http.build()?, key: key.context("give an API key with --key or HOOKSTEAD_API_KEY")?, options })
    }

    pub(super) fn for_account(mut self, id: String) -> Self {
        self.options.account = Some(id);
        self
    }

    pub(super) fn key(&self) -> &Secret {
        &self.key
    }

    pub(super) fn prints_json(&self) -> bool {
        self.options.json
    }

    /// For a GET or a DELETE, `input` is the query. Otherwise it is the body.
    pub(super) async fn send(&self, method: Method, path: &str, input: &Value) -> anyhow::Result<Response> {
        if method != Method::GET && method != Method::DELETE {
            return self.send_text(method, path, if input.is_null() { String::new() } else { input.to_string() }).await;
        }
        let given = input.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let mut url = self.url_of(path)?;
        url.query_pairs_mut().extend_pairs(given.map(|(name, value)| (name, table::plain(value))));
        self.exchange(method, url, String::new()).await
    }

    /// For a body that must keep its bytes.
    pub(super) async fn send_text(&self, method: Method, path: &str, body: String) -> anyhow::Result<Response> {
        self.exchange(method, self.url_of(path)?, body).await
    }

    fn url_of(&self, path: &str) -> anyhow::Result<url::Url> {
        Ok(format!("{}{path}", self.options.url.to_string().trim_end_matches('/')).parse()?)
    }

    async fn exchange(&self, method: Method, url: url::Url, body: String) -> anyhow::Result<Response> {
        let mut request = self.http.request(method, url).bearer_auth(self.key.expose()).body(body);
        if let Some(account) = &self.options.account {
            request = request.header("hookstead-account", account);
        }
        let unreachable = |error: reqwest::Error| {
            anyhow!(error.without_url()).context(format!("could not reach {}", self.options.url))
        };
        let response = request.send().await.map_err(unreachable)?;
        if response.status().is_success() {
            return Ok(response);
        }
        let detail = match response.headers().get(header::LOCATION) {
            Some(to) => format!("The answer redirects to {}. Check --url.", String::from_utf8_lossy(to.as_bytes())),
            None => "The answer is not the relay's. Check --url.".to_owned(),
        };
        let foreign = Problem::new(response.status().as_u16(), "not_hookstead", detail);
        Err(Refusal(serde_json::from_slice(&response.bytes().await?).unwrap_or(foreign)).into())
    }

    /// Null for a reply with no body.
    pub(super) async fn call(&self, method: Method, path: &str, input: &Value) -> anyhow::Result<Value> {
        let body = self.send(method, path, input).await?.bytes().await?;
        if body.is_empty() {
            Ok(Value::Null)
        } else {
            serde_json::from_slice(&body).context("the answer is not JSON. Check --url")
        }
    }

    pub(super) async fn get(&self, path: &str) -> anyhow::Result<Value> {
        self.call(Method::GET, path, &Value::Null).await
    }

    pub(super) async fn post(&self, path: &str, body: &Value) -> anyhow::Result<Value> {
        self.call(Method::POST, path, body).await
    }

    pub(super) fn print_rows(&self, columns: &[&str], rows: &[Value]) {
        if self.prints_json() {
            table::print_json(&rows.into())
        } else {
            table::of_rows(columns, rows).into_iter().for_each(say)
        }
    }

    /// Prints one row of an endless stream, whose columns cannot be aligned.
    pub(super) fn print_line(&self, columns: &[&str], row: &Value) {
        if self.prints_json() { table::print_json(row) } else { say(table::row(columns, row).join("  ")) }
    }

    pub(super) fn print_one(&self, object: &Value) {
        if self.prints_json() { table::print_json(object) } else { table::of_fields(object).into_iter().for_each(say) }
    }
}
