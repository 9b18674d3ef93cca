//! Checks what a script returned. This runs in the parent, which does not rely on the child having checked anything.

use std::collections::BTreeMap;

use bytes::Bytes;
use domain::Headers;
use http::{HeaderName, Method};
use serde::Deserialize;

use crate::protocol::Returned;

const METHODS: [Method; 5] = [Method::POST, Method::PUT, Method::PATCH, Method::DELETE, Method::GET];
const MOST_HEADERS: usize = 64;
/// Web servers refuse much more than this.
const MOST_HEADER_BYTES: usize = 8000;
const MOST_URL_BYTES: usize = 4096;

/// What a script changes in a message. A part that is `None` or empty stays as it is.
#[derive(Debug, Default)]
pub struct Changes {
    pub body: Option<Bytes>,
    /// A header without a value is removed.
    pub headers: Vec<(HeaderName, Option<String>)>,
    pub method: Option<Method>,
    /// It is added to the path of the destination's URL. It starts with a slash, and cannot lead upwards.
    pub path: Option<String>,
    pub query: String,
}

#[derive(Deserialize)]
struct Fields {
    /// Of two changes to one header, the later counts.
    headers: Vec<(String, Option<String>)>,
    method: Option<String>,
    path: Option<String>,
    query: Option<String>,
}

impl TryFrom<Returned> for Changes {
    type Error = String;

    fn try_from(Returned { fields, body }: Returned) -> Result<Self, String> {
        let fields: Fields = serde_json::from_str(&fields).map_err(|_| "a header or the URL holds broken Unicode")?;
        let (path, query) = (fields.path.filter(|path| !path.is_empty()), fields.query.unwrap_or_default());
        let headers = BTreeMap::from_iter(fields.headers);
        let header_bytes = headers.iter().map(|(name, value)| name.len() + value.as_ref().map_or(0, String::len));
        if headers.len() > MOST_HEADERS || header_bytes.sum::<usize>() > MOST_HEADER_BYTES {
            return Err(format!(
                "`headers` may change at most {MOST_HEADERS} headers, of {MOST_HEADER_BYTES} bytes in all"
            ));
        }
        if path.as_ref().map_or(0, String::len) + query.len() > MOST_URL_BYTES {
            return Err(format!("`path` and `query` may have at most {MOST_URL_BYTES} bytes together"));
        }
        Ok(Self {
            body,
            headers: headers
                .into_iter()
                .map(|(name, value)| Ok((header(&name)?, value)))
                .collect::<Result<_, String>>()?,
            method: fields.method.as_deref().map(method).transpose()?,
            path: path.as_deref().map(downward_path).transpose()?,
            query,
        })
    }
}

fn header(name: &str) -> Result<HeaderName, String> {
    match HeaderName::try_from(name) {
        Ok(name) if Headers::is_reserved(name.as_str()) || name.as_str().starts_with("webhook-") => {
            Err(format!("`headers` must not change {name}, which the relay sets itself"))
        }
        parsed => parsed.map_err(|_| format!("`headers` has {name:?}, which is not the name of a header")),
    }
}

fn method(name: &str) -> Result<Method, String> {
    let known = METHODS.into_iter().find(|method| method.as_str().eq_ignore_ascii_case(name));
    known.ok_or_else(|| "`method` must be POST, PUT, PATCH, DELETE or GET".into())
}

/// A script often puts a sender's text into the path, and the request carries the destination's credentials.
fn downward_path(path: &str) -> Result<String, String> {
    // A URL's parser takes `%2e` for a dot and a backslash for a slash, and drops tabs and line breaks.
    let as_parsed = path.to_ascii_lowercase().replace("%2e", ".");
    if as_parsed.split(['/', '\\']).any(|segment| segment == "..") || path.contains(char::is_control) {
        return Err("`path` must not have `..` between slashes, or control characters".into());
    }
    if path.contains('?') || path.starts_with("http://") || path.starts_with("https://") {
        return Err("`path` must be only a path: the host is the destination's, and parameters go in `query`".into());
    }
    Ok(format!("/{}", path.strip_prefix('/').unwrap_or(path)))
}
