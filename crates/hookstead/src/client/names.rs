//! Lets people type a name where the API takes an id, and `1h` where it takes a time.

use anyhow::{Context, bail};
use domain::{Clock, Moment, Span, text};
use serde_json::{Value, json};

use super::{
    api::{self, Api},
    table::plain,
};

/// A kind of thing that has both an id and a name.
pub(super) struct Kind {
    pub(super) path: &'static str,
    prefix: &'static str,
    noun: &'static str,
    /// The fields that can stand for its id.
    names: &'static [&'static str],
}

const fn named(path: &'static str, prefix: &'static str, noun: &'static str) -> Kind {
    Kind { path, prefix, noun, names: &["name"] }
}

pub(super) const ENDPOINT: Kind = named("/v1/endpoints", "ep_", "endpoint");
pub(super) const DESTINATION: Kind = named("/v1/destinations", "dst_", "destination");
const ACCOUNT: Kind = Kind { names: &["external_id", "name"], ..named("/v1/admin/accounts", "acct_", "account") };

pub(super) const KINDS: [Kind; 8] = [
    ENDPOINT,
    DESTINATION,
    ACCOUNT,
    named("/v1/alert-channels", "chn_", "alert channel"),
    named("/v1/admin/alert-channels", "chn_", "on-call channel"),
    named("/v1/api-keys", "key_", "API key"),
    Kind { names: &["email"], ..named("/v1/members", "usr_", "member") },
    Kind { names: &["email"], ..named("/v1/admin/users", "usr_", "user") },
];

impl Kind {
    fn is_id(&self, typed: &str) -> bool {
        let digits =
            typed.split_at_checked(self.prefix.len()).filter(|(prefix, _)| prefix.eq_ignore_ascii_case(self.prefix));
        digits.is_some_and(|(_, digits)| digits.len() == 32 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }

    /// The kind whose ids a field of the API holds.
    fn of_field(field: &str) -> Option<Self> {
        match field.trim_end_matches('s') {
            "endpoint_id" => Some(ENDPOINT),
            "destination_id" => Some(DESTINATION),
            "account_id" => Some(ACCOUNT),
            _ => None,
        }
    }
}

/// Reaches the relay, for the account that `--account` names.
pub(super) async fn connect(mut options: api::Options) -> anyhow::Result<Api> {
    let (account, api) = (options.account.take(), Api::new(options)?);
    let Some(account) = account else { return Ok(api) };
    let id = api.id_of(&ACCOUNT, &account).await.context("--account takes an id, or with an operator's key a name")?;
    Ok(api.for_account(id))
}

impl Api {
    /// A name in the same case counts before one in another.
    pub(super) async fn id_of(&self, kind: &Kind, typed: &str) -> anyhow::Result<String> {
        let (typed, Kind { path, noun, .. }) = (text::trim(typed), kind);
        if kind.is_id(typed) {
            return Ok(typed.to_owned());
        }
        // Accounts and users can be many, and their lists can search.
        let is_searchable = matches!(*noun, "account" | "user") && !typed.is_empty();
        let all = self.list(path, if is_searchable { json!({"q": typed}) } else { json!({}) }, usize::MAX).await?;
        let tests: [&dyn Fn(&str) -> bool; 2] =
            [&|name| name == typed, &|name| name.to_lowercase() == typed.to_lowercase()];
        for (is_it, field) in tests.iter().flat_map(|test| kind.names.iter().map(move |field| (test, field))) {
            let ids: Vec<_> =
                all.iter().filter(|it| it[field].as_str().is_some_and(is_it)).map(|it| plain(&it["id"])).collect();
            match &ids[..] {
                [] => {}
                [id] => return Ok(id.clone()),
                _ => bail!("more than one {noun} is named {typed:?}. Give one of the ids: {}", ids.join(", ")),
            }
        }
        bail!("no {noun} has the name or id {typed:?}")
    }

    /// Turns a query or a body as it was typed into one that the API takes.
    pub(super) async fn resolve(&self, mut input: Value) -> anyhow::Result<Value> {
        self.resolve_fields(&mut input).await?;
        if let Some(select) = input.get_mut("select") {
            self.resolve_fields(select).await?;
        }
        Ok(input)
    }

    async fn resolve_fields(&self, object: &mut Value) -> anyhow::Result<()> {
        for (field, value) in object.as_object_mut().into_iter().flatten() {
            let values = if let Value::Array(list) = value { &mut list[..] } else { std::slice::from_mut(value) };
            for value in values {
                let Value::String(typed) = value else { continue };
                if let Some(kind) = Kind::of_field(field) {
                    *typed = self.id_of(&kind, typed).await?;
                } else if field.ends_with("since") || field.ends_with("until") {
                    *typed = time_ago(typed).map_or(typed.clone(), |time| time.to_string());
                }
            }
        }
        Ok(())
    }
}

fn time_ago(typed: &str) -> Option<Moment> {
    let span: Span = text::trim(typed).trim_end_matches(" ago").parse().ok()?;
    Some(Moment(Clock::default().now() - span))
}
