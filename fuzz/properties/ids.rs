//! The id finder against serde_json. The input is two lines of JSON pointers, and then a body.

use std::fmt;

use providers::{CustomKey, Request};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::{json, value::RawValue};

fn find(pointers: &[&str], body: &[u8]) -> Option<Vec<u8>> {
    let parts: Vec<_> = pointers.iter().map(|pointer| json!({"pointer": pointer})).collect();
    let key: CustomKey = serde_json::from_value(parts.into()).expect("pointers that were checked");
    key.find(&Request { method: "POST", url: "", headers: &[], body }).map(|found| found.id)
}

fn is_pointer(text: &str) -> bool {
    text == domain::text::trim(text) && serde_json::from_value::<CustomKey>(json!([{"pointer": text}])).is_ok()
}

/// An object's members in their order, namesakes and all.
struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

fn entries(value: &RawValue) -> serde_json::Result<Vec<(String, &RawValue)>> {
    match value.get().as_bytes() {
        [b'{', ..] => value.deserialize_map(Members),
        [b'[', ..] => {
            Ok((0..).map(|index: usize| index.to_string()).zip(serde_json::from_str::<Vec<_>>(value.get())?).collect())
        }
        _ => Ok(Vec::new()),
    }
}

/// An error where serde_json has no opinion.
fn expected(pointer: &str, body: &[u8]) -> serde_json::Result<Option<Vec<u8>>> {
    let mut value: &RawValue = serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body))?;
    for segment in pointer.split('/').skip(1).map(|segment| segment.replace("~1", "/").replace("~0", "~")) {
        let Some((_, inner)) = entries(value)?.into_iter().find(|(name, _)| *name == segment) else { return Ok(None) };
        value = inner;
    }
    Ok(match value.get().as_bytes() {
        b"null" | b"\"\"" => None,
        [b'{' | b'[', ..] if entries(value)?.is_empty() => None,
        [b'"', ..] => Some(serde_json::from_str::<String>(value.get())?.into_bytes()),
        as_written => Some(as_written.to_vec()),
    })
}

pub(crate) fn check(input: &[u8]) {
    let [first, second, body] = input.splitn(3, |&byte| byte == b'\n').collect::<Vec<_>>()[..] else { return };
    let [Some(first), Some(second)] = [first, second].map(|it| str::from_utf8(it).ok().filter(|it| is_pointer(it)))
    else {
        return;
    };
    let alone = [first, second].map(|pointer| find(&[pointer], body));
    for (pointer, found) in [first, second].into_iter().zip(&alone) {
        if let Ok(expected) = expected(pointer, body) {
            assert_eq!(*found, expected, "{pointer} in {}", body.escape_ascii());
        }
    }
    if expected(first, body).is_ok() {
        let joined = alone[0].as_deref().zip(alone[1].as_deref()).map(|(first, second)| [first, second].join(&b':'));
        assert_eq!(find(&[first, second], body), joined, "one pass finds what two do");
    }
    // A wrong id could make another event a duplicate, where no id could not.
    for end in [body.len() / 2, body.len().saturating_sub(2), body.len().saturating_sub(1)] {
        let in_part = find(&[first], &body[..end]);
        assert!(in_part.is_none() || in_part == alone[0], "cut at {end}, the body has another id");
    }
}
