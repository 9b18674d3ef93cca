//! Turns a request's body, query and path into checked types, or into an error that names the field.

use std::{
    future::{Ready, ready},
    str::FromStr,
    time::Duration,
};

use actix_web::{FromRequest, HttpMessage, HttpRequest, dev::Payload, web};
use domain::{Name, Paging};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tenant_config::serde_errors::{clip, explain};
use tokio::time::timeout;
use utoipa::IntoParams;

use crate::reply::{ApiError, Result};

pub(crate) const LARGEST_BODY: usize = 1 << 20;
/// The most that a caller without a credential may send.
pub(crate) const SMALL_BODY: usize = 16 << 10;
const BODY_LIMIT: Duration = Duration::from_secs(10);

/// The request's body, which is read before any handler runs.
#[derive(Clone, Default)]
pub(crate) struct RawBody(pub(crate) web::Bytes);

impl RawBody {
    pub(crate) async fn read(payload: web::Payload, most: usize) -> Result<Self> {
        match timeout(BODY_LIMIT, payload.to_bytes_limited(most)).await {
            Ok(Ok(Ok(bytes))) => Ok(Self(bytes)),
            Ok(Ok(Err(_))) => Err(ApiError::new(400, "broken_body", "The body was cut off. Send it again.")),
            Ok(Err(_)) => Err(ApiError::new(
                413,
                "too_large",
                "A request's body may be at most 1 MiB, and 16 KiB without a valid key or token.",
            )),
            Err(_) => Err(ApiError::new(408, "too_slow", "The body did not arrive within 10 s. Send it again.")),
        }
    }

    pub(crate) fn of(request: &HttpRequest) -> Self {
        request.extensions().get().cloned().unwrap_or_default()
    }
}

/// A JSON object, whatever the content type says. An empty body is an empty object.
pub(crate) struct Body<T>(pub(crate) T);

/// A query that has only the parameters of `T`.
pub(crate) struct Query<T>(pub(crate) T);

/// A list's query: its filter and its paging.
pub(crate) struct Listing<T>(pub(crate) T, pub(crate) Paging);

/// A query that may also have a `reference`, for the audit log.
pub(crate) struct WithReference<T>(pub(crate) T, pub(crate) Reference);

#[derive(serde::Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Reference {
    /// Why it is done, such as a ticket's number. The audit log keeps it.
    pub(crate) reference: Option<Name>,
}

/// The query of a list that has no filter.
pub(crate) struct Paged(pub(crate) Paging);

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct NoFilter {}

/// The path's one parameter. What cannot be an id is a 404, like an id that is not there.
pub(crate) struct Id<T>(pub(crate) T);

macro_rules! extractor {
    ($type:ident, $bound:path, |$request:ident| $extract:expr) => {
        impl<T: $bound> FromRequest for $type<T> {
            type Error = ApiError;
            type Future = Ready<Result<Self>>;

            fn from_request($request: &HttpRequest, _: &mut Payload) -> Self::Future {
                ready($extract)
            }
        }
    };
}

extractor!(Body, DeserializeOwned, |request| from_json(&RawBody::of(request).0).map(Self));
extractor!(Query, DeserializeOwned, |request| from_query(request.query_string(), |_| true).map(Self));
extractor!(Listing, DeserializeOwned, |request| {
    split_query(request, &Paging::PARAMETERS).map(|(filter, paging)| Self(filter, paging))
});
extractor!(WithReference, DeserializeOwned, |request| {
    split_query(request, &["reference"]).map(|(query, reference)| Self(query, reference))
});
extractor!(Id, FromStr, |request| {
    let typed = request.match_info().iter().next().map_or("", |(_, typed)| typed);
    typed.parse().map(Self).map_err(|_| ApiError::not_found("resource"))
});

impl FromRequest for Paged {
    type Error = ApiError;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        ready(Listing::<NoFilter>::from_request(request, payload).into_inner().map(|Listing(_, paging)| Self(paging)))
    }
}

/// For a body that carries a customer's own JSON, which may be nested to any depth and hold any character. It is read
/// once, and again only to explain an error.
pub(crate) fn from_json_with_raw_values<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let json = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body).trim_ascii();
    match serde_json::from_slice(json) {
        Ok(parsed) if json.starts_with(b"{") => Ok(parsed),
        _ => from_json(body),
    }
}

fn from_json<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body).trim_ascii();
    let body = if body.is_empty() { b"{}" } else { body };
    // The body is parsed as plain JSON first, so that broken JSON is never reported as a wrong field.
    let value: Value = serde_json::from_slice(body)
        .map_err(|error| ApiError::new(400, "invalid_json", format!("The body is not JSON in UTF-8: {error}.")))?;
    if !value.is_object() {
        return Err(ApiError::invalid("body", "must be a JSON object"));
    }
    if let Some(path) = path_to_nul(&value) {
        return Err(ApiError::invalid(&clip(path.trim_start_matches('.')), "must not hold a NUL character"));
    }
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(body))
        .map_err(|error| explain(error).into())
}

/// Finds a NUL character, which PostgreSQL's text cannot hold.
fn path_to_nul(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => text.contains('\0').then(String::new),
        Value::Array(items) => {
            items.iter().enumerate().find_map(|(at, item)| Some(format!("[{at}]{}", path_to_nul(item)?)))
        }
        Value::Object(fields) => fields.iter().find_map(|(name, field)| {
            let below = if name.contains('\0') { String::new() } else { path_to_nul(field)? };
            Some(format!(".{name}{below}"))
        }),
        _ => None,
    }
}

/// Reads the named parameters as a `Named`, and all others as a `Rest`.
fn split_query<Rest: DeserializeOwned, Named: DeserializeOwned>(
    request: &HttpRequest,
    names: &[&str],
) -> Result<(Rest, Named)> {
    let query = request.query_string();
    Ok((from_query(query, |name| !names.contains(&name))?, from_query(query, |name| names.contains(&name))?))
}

/// An empty parameter, as a form sends for a field that was left blank, counts as absent.
fn from_query<T: DeserializeOwned>(query: &str, wanted: impl Fn(&str) -> bool) -> Result<T> {
    let pairs: Vec<(String, String)> = serde_urlencoded::from_str(query).unwrap_or_default();
    let pairs: Vec<_> = pairs.into_iter().filter(|(name, value)| wanted(name) && !value.is_empty()).collect();
    let query = serde_urlencoded::to_string(pairs).unwrap_or_default();
    let parameters = serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
    serde_path_to_error::deserialize(parameters).map_err(|error| explain(error).into())
}
