//! Whatever the writer of a value may send, its reader must take. The old client writes requests and reads responses.
//! A response may gain fields and `enum` values: clients must accept those that they do not know.

use crate::support::{Value, json, text};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Request,
    Response,
}

pub(super) struct Comparison<'a> {
    pub(super) old: &'a Value,
    pub(super) new: &'a Value,
    pub(super) flow: Flow,
}

pub(super) fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

pub(super) fn items<'a>(object: &'a Value, list: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    object[list].as_array().into_iter().flatten()
}

impl Comparison<'_> {
    /// `within` holds the pairs that are being compared further up, since a schema may refer to itself.
    pub(super) fn breaks(&self, at: &str, was: &Value, is: &Value, within: &[(&Value, &Value)]) -> Vec<String> {
        if within.contains(&(was, is)) {
            return Vec::new();
        }
        let within = [within, &[(was, is)]].concat();
        let (olds, news) = (forms(self.old, was), forms(self.new, is));
        let (written, read) = if self.flow == Flow::Request { (&olds, &news) } else { (&news, &olds) };
        let closest = |form: &Value| {
            let readers = read.iter().filter(|reader| reader["type"].is_null() || reader["type"] == form["type"]);
            let outcomes = readers.map(|reader| match self.flow {
                Flow::Request => [request_limits(at, form, reader), self.parts(at, form, reader, &within)].concat(),
                Flow::Response => self.parts(at, reader, form, &within),
            });
            let verb = if self.flow == Flow::Request { "no longer takes" } else { "may now be" };
            let kind = form["type"].as_str().unwrap_or("anything");
            outcomes.min_by_key(Vec::len).unwrap_or_else(|| vec![format!("{at} {verb} {kind}")])
        };
        written.iter().flat_map(closest).collect()
    }

    fn parts(&self, at: &str, was: &Value, is: &Value, within: &[(&Value, &Value)]) -> Vec<String> {
        let mut found = Vec::new();
        if !was["format"].is_null() && was["format"] != is["format"] {
            found.push(format!("{at} has another format"));
        }
        for (field, old) in entries(&was["properties"]) {
            match is["properties"].get(field) {
                Some(new) => found.extend(self.breaks(&format!("{at}.{field}"), old, new, within)),
                None => found.push(format!("{at}.{field} is gone")),
            }
        }
        let (writer, reader, words) = match self.flow {
            Flow::Request => (was, is, "is now required"),
            Flow::Response => (is, was, "may now be absent"),
        };
        let unpromised = items(reader, "required").filter(|field| !items(writer, "required").any(|it| it == *field));
        found.extend(unpromised.map(|field| format!("{at}.{} {words}", text(field))));
        for (part, sign) in [("items", "[]"), ("additionalProperties", ".*"), ("propertyNames", " keys")] {
            if was[part].is_object() || is[part].is_object() {
                found.extend(self.breaks(&format!("{at}{sign}"), &was[part], &is[part], within));
            }
        }
        found
    }
}

fn request_limits(at: &str, was: &Value, is: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for bound in ["minimum", "minLength", "minItems", "maximum", "maxLength", "maxItems"] {
        let outwards = if bound.starts_with("max") { 1.0 } else { -1.0 };
        let reach = |schema: &Value| schema[bound].as_f64().map_or(f64::INFINITY, |limit| limit * outwards);
        if reach(is) < reach(was) {
            found.push(format!("{at}: {bound} is tighter"));
        }
    }
    if !was["default"].is_null() && was["default"] != is["default"] {
        found.push(format!("{at} has another default"));
    }
    if !is["pattern"].is_null() && was["pattern"] != is["pattern"] {
        found.push(format!("{at} has a new pattern"));
    }
    if is["enum"].is_array() {
        let lost = items(was, "enum").filter(|value| !items(is, "enum").any(|it| it == *value));
        found.extend(lost.map(|value| format!("{at} no longer takes the value {value}")));
        found.extend(was["enum"].is_null().then(|| format!("{at} now takes only some values")));
    }
    found
}

/// The schema as alternatives, each with at most one type and no `$ref`, `oneOf`, `anyOf` or `allOf` at its top.
fn forms(document: &Value, schema: &Value) -> Vec<Value> {
    if let Some(reference) = schema["$ref"].as_str() {
        return forms(document, document.pointer(&reference[1..]).unwrap());
    }
    let own = match &schema["type"] {
        Value::Array(types) => types.iter().map(|kind| joined(schema, &json!({"type": kind}))).collect(),
        _ => vec![joined(schema, &Value::Null)],
    };
    let alternatives = items(schema, "oneOf").chain(items(schema, "anyOf")).flat_map(|it| forms(document, it));
    let parts = items(schema, "allOf").map(|part| forms(document, part)).chain([alternatives.collect()]);
    parts
        .filter(|part| !part.is_empty())
        .fold(own, |so_far, part| so_far.iter().flat_map(|form| part.iter().map(|other| joined(form, other))).collect())
}

fn joined(first: &Value, second: &Value) -> Value {
    let mut both = json!({});
    for (keyword, value) in entries(first).chain(entries(second)) {
        match (keyword.as_str(), &mut both[keyword], value.clone()) {
            ("properties", Value::Object(known), Value::Object(more)) => known.extend(more),
            ("required", Value::Array(known), Value::Array(more)) => known.extend(more),
            (_, slot, value) => *slot = value,
        }
    }
    both
}
