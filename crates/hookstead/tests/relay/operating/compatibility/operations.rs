use super::schemas::{Comparison, Flow, entries, items};
use crate::support::{Value, text};

/// Each way in which a client of `old` would fail against `new`.
pub(super) fn breaks(old: &Value, new: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for (path, methods) in entries(&old["paths"]) {
        for (method, was) in entries(methods) {
            let (at, is) = (format!("{method} {path}"), &new["paths"][path][method]);
            if is.is_null() {
                found.push(format!("{at} is gone"));
                continue;
            }
            if was["operationId"] != is["operationId"] {
                found.push(format!("{at} has another operationId"));
            }
            if was.get("security").unwrap_or(&old["security"]) != is.get("security").unwrap_or(&new["security"]) {
                found.push(format!("{at} takes other credentials"));
            }
            found.extend(request(&Comparison { old, new, flow: Flow::Request }, &at, was, is));
            found.extend(responses(&Comparison { old, new, flow: Flow::Response }, &at, was, is));
        }
    }
    found
}

fn request(comparison: &Comparison, at: &str, was: &Value, is: &Value) -> Vec<String> {
    let name = |parameter: &Value| format!("{at} {} {}", text(&parameter["in"]), text(&parameter["name"]));
    let find = |operation, wanted: &Value| items(operation, "parameters").find(|it| name(it) == name(wanted));
    let mut found = content(comparison, &format!("{at} body"), &was["requestBody"], &is["requestBody"]);
    if is["requestBody"]["required"] == true && was["requestBody"]["required"] != true {
        found.push(format!("{at} now needs a body"));
    }
    for old in items(was, "parameters") {
        match find(is, old) {
            Some(new) => found.extend(comparison.breaks(&name(old), &old["schema"], &new["schema"], &[])),
            None => found.push(format!("{} is gone", name(old))),
        }
    }
    let required = items(is, "parameters").filter(|new| new["required"] == true);
    let newly = required.filter(|new| find(was, new).is_none_or(|old| old["required"] != true));
    found.into_iter().chain(newly.map(|new| format!("{} is now required", name(new)))).collect()
}

fn responses(comparison: &Comparison, at: &str, was: &Value, is: &Value) -> Vec<String> {
    let (was, is, mut found) = (&was["responses"], &is["responses"], Vec::new());
    for (status, old) in entries(was) {
        match is.get(status) {
            Some(new) => found.extend(content(comparison, &format!("{at} {status}"), old, new)),
            None => found.push(format!("{at} {status} is gone")),
        }
    }
    let unknown = entries(is).filter(|(status, _)| status.starts_with('2') && was.get(status).is_none());
    found.into_iter().chain(unknown.map(|(status, _)| format!("{at} {status} is a new way to succeed"))).collect()
}

fn content(comparison: &Comparison, at: &str, was: &Value, is: &Value) -> Vec<String> {
    let compare = |(media_type, old): (&String, &Value)| match is["content"].get(media_type) {
        Some(new) => comparison.breaks(at, &old["schema"], &new["schema"], &[]),
        None => vec![format!("{at} as {media_type} is gone")],
    };
    entries(&was["content"]).flat_map(compare).collect()
}
