//! Where a document's secrets are. An export has a placeholder for each, and one that is left out or is a placeholder stays
//! as it is stored.

use std::collections::HashMap;

use domain::{Name, TargetUrl, text};
use providers::Provider;
use serde_json::{Value, json};

use super::ResourceKind;
use crate::{ConfigError, Result, columns::Fields};

/// The only key of the object that stands for a secret. Its value names the variable that would hold the secret.
pub const PLACEHOLDER: &str = "$secret";
pub const VARIABLE_PREFIX: &str = "HOOKSTEAD_SECRET_";

/// The fields that are a secret, or an object of secrets.
fn holders(kind: ResourceKind) -> &'static [&'static [&'static str]] {
    match kind {
        ResourceKind::Endpoint => &[&["secret"], &["verification", "verify_token"], &["recovery", "credential"]],
        ResourceKind::Destination => &[&["url"], &["secret"], &["auth"], &["headers"], &["tls"], &["transform", "env"]],
        ResourceKind::AlertChannel => &[&["url"]],
    }
}

pub(super) fn is_secret(kind: ResourceKind, path: &[&str]) -> bool {
    holders(kind).iter().any(|holder| path.starts_with(holder))
        && !matches!(path, ["auth", "type" | "credentials_in_body"])
}

fn at<'a>(fields: &'a Fields, path: &[&str]) -> Option<&'a Value> {
    let found = path[1..].iter().try_fold(fields.get(path[0])?, |value, key| value.get(key));
    found.filter(|value| !value.is_null() && value.as_object().is_none_or(|object| !object.is_empty()))
}

/// Calls `visit` with each secret or placeholder.
fn each(
    kind: ResourceKind,
    fields: &mut Fields,
    mut visit: impl FnMut(&[&str], &mut Value) -> Result<()>,
) -> Result<()> {
    for &holder in holders(kind) {
        let found =
            fields.get_mut(holder[0]).and_then(|top| holder[1..].iter().try_fold(top, |it, key| it.get_mut(key)));
        match found {
            None | Some(Value::Null) => {}
            Some(Value::Object(inner)) if !inner.contains_key(PLACEHOLDER) => {
                for (key, value) in inner {
                    let path = [holder, &[key.as_str()]].concat();
                    if is_secret(kind, &path) {
                        visit(&path, value)?;
                    }
                }
            }
            Some(value) => visit(holder, value)?,
        }
    }
    Ok(())
}

/// An endpoint that lacks its secret gets a placeholder too, as the place to put it.
pub(super) fn replace_with_placeholders(
    kind: ResourceKind,
    name: &Name,
    fields: &mut Fields,
    uses: &mut HashMap<String, usize>,
) {
    if fields.get("provider").and_then(|it| it.as_str()?.parse().ok()).is_some_and(Provider::needs_secret) {
        fields.insert("secret".into(), "".into());
    }
    let _ = each(kind, fields, |path, value| {
        if kind != ResourceKind::Destination || path != ["url"] || may_hold_a_token(value) {
            *value = json!({PLACEHOLDER: variable(name, path, uses)});
        }
        Ok(())
    });
}

fn may_hold_a_token(url: &Value) -> bool {
    let Some(url) = url.as_str().and_then(|url| url.parse::<TargetUrl>().ok()) else { return true };
    url.as_url().query().is_some() || text::may_hold_a_token(url.as_url().path())
}

fn variable(name: &Name, path: &[&str], uses: &mut HashMap<String, usize>) -> String {
    let field = path.last().filter(|&&field| field != "secret").unwrap_or(&"");
    let text = format!("{name} {field}").to_ascii_uppercase();
    let words: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = format!("{VARIABLE_PREFIX}{}", words.join("_"));
    // No stem has two underscores in a row, so a numbered name is nobody else's.
    match *uses.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(1) {
        1 => stem,
        number => format!("{stem}__{number}"),
    }
}

/// The secrets that an entry does not state.
pub(super) struct Unstated(Vec<Vec<String>>);

/// Whether a field that is left out stays as it is, and does not take its default.
pub(super) fn stays(kind: ResourceKind, field: &str) -> bool {
    field == "paused" || holders(kind).contains(&&[field][..])
}

/// Puts the stored secrets in place of the placeholders.
pub(super) fn fill_in(kind: ResourceKind, entry: &mut Fields, stored: &Fields) -> Result<Unstated> {
    let (owned, mut unstated) = (|path: &[&str]| path.iter().map(|&key| key.to_owned()).collect(), Vec::new());
    for &holder in holders(kind).iter().filter(|holder| at(stored, holder).is_some()) {
        match *holder {
            [field] if !entry.contains_key(field) => unstated.push(owned(holder)),
            [outer, field] => {
                if let Some(outer) = entry.get_mut(outer).and_then(Value::as_object_mut) {
                    outer.entry(field).or_insert_with(|| json!({PLACEHOLDER: ""}));
                }
            }
            _ => {}
        }
    }
    each(kind, entry, |path, value| {
        let Some(variable) = value.get(PLACEHOLDER) else { return Ok(()) };
        let missing = format!("is not stored yet. Set the variable {}", variable.as_str().unwrap_or_default());
        // The names of headers are stored in lower case.
        let header =
            path.strip_prefix(&["headers"]).and_then(|name| at(stored, &["headers", &name.concat().to_lowercase()]));
        *value = match at(stored, path).or(header) {
            Some(secret) => secret.clone(),
            // A provider shows its secret only once it has been given the endpoint's URL.
            None if path == ["secret"] => Value::Null,
            None => return Err(ConfigError::invalid(&path.join("."), missing)),
        };
        unstated.push(owned(path));
        Ok(())
    })?;
    Ok(Unstated(unstated))
}

impl Unstated {
    /// Otherwise anyone who may edit the file could read a secret by having it sent to a server of their own.
    pub(super) fn must_not_move(&self, before: &Fields, after: &Fields) -> Result<()> {
        let origin = |fields| at(fields, &["url"])?.as_str()?.parse::<TargetUrl>().ok().map(|url| url.origin());
        let differs = |path: &[&str]| at(before, path) != at(after, path);
        let moved = self.0.iter().find(|path| match path[0].as_str() {
            "recovery" => differs(&["recovery", "api_url"]),
            "auth" if differs(&["auth", "token_url"]) => true,
            _ => origin(before) != origin(after),
        });
        let why = "must be given again, or be null, since it would now be sent to another server";
        moved.map_or(Ok(()), |path| Err(ConfigError::invalid(&path.join("."), why)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_exported_only_if_it_reads_like_words() {
        for path in ["", "v1/webhooks/stripe", "123456789012/orders.fifo", "hooks/billing-events"] {
            assert!(!may_hold_a_token(&format!("https://example.com/{path}").into()), "{path}");
        }
        for path in ["?key=1", "hooks/catch/1234567/abc12de/", "T0/B0/xYzabc", "abcdefghijklmnopq"] {
            assert!(may_hold_a_token(&format!("https://example.com/{path}").into()), "{path}");
        }
    }
}
