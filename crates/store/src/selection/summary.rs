//! A selection as a job and its audit entry keep it.

use bodies::search::{Search, Words};
use serde_json::{Map, Value, json};

use super::Selection;

/// A list shows many jobs, and each may name thousands of events.
const MOST_IDS_KEPT: usize = 100;

/// The conditions that were given, and those of the job's own `options` that are set.
pub fn of(selection: &Selection, options: Value) -> Value {
    let mut fields = Map::new();
    for part in [json!(selection), options] {
        let given = part.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null() && *value != false);
        fields.extend(given.map(|(name, value)| (name.clone(), value.clone())));
    }
    if let Some(ids) = &selection.event_ids {
        fields.insert("event_ids".into(), json!(ids[..ids.len().min(MOST_IDS_KEPT)]));
        fields.insert("event_count".into(), ids.len().into());
    }
    fields.into()
}

/// The texts that it searched for, which may be someone's personal data.
fn texts(summary: &Value) -> impl Iterator<Item = &str> {
    summary["texts"].as_array().into_iter().flatten().chain([&summary["q"]]).filter_map(Value::as_str)
}

/// Leaves only how many texts there were.
pub fn without_texts(mut summary: Value) -> Value {
    let count = texts(&summary).count();
    if let Some(fields) = summary.as_object_mut().filter(|_| count > 0) {
        fields.retain(|name, _| name != "q" && name != "texts");
        fields.insert("texts_not_kept".into(), count.into());
    }
    summary
}

/// Leaves out the conditions that hold a text which is being erased.
pub fn without_matches(mut summary: Value, erased: &Search) -> Value {
    let matches = |text: &str| erased.is_found_in(text.as_bytes(), Words::Partial);
    for field in ["type", "provider_event_id"] {
        if summary[field].as_str().is_some_and(matches) {
            summary[field] = "***".into();
        }
    }
    if texts(&summary).any(matches) { without_texts(summary) } else { summary }
}
