use domain::Invalid;

use super::Value;

/// `body` with one member of the object at `pointer` set to the JSON text `value`, and every other byte as it was.
pub(crate) fn with_member(body: &[u8], pointer: &str, name: &str, value: &str) -> Result<Vec<u8>, Invalid> {
    let no_object = || Invalid(format!("the body must be JSON with an object to hold `{pointer}/{name}`"));
    let offset = |value: Value| body.len() - value.0.remaining();

    let object = Value::document(body).find(pointer).filter(|it| it.0.peek() == Some(b'{')).ok_or_else(no_object)?;
    let (start, replaced, text) = match object.find(&format!("/{name}")) {
        Some(old) => (offset(old), old.source().ok_or_else(no_object)?.len(), value.to_owned()),
        None if object.is_blank() => (offset(object) + 1, 0, format!(r#""{name}":{value}"#)),
        None => (offset(object) + 1, 0, format!(r#""{name}":{value},"#)),
    };
    Ok([&body[..start], text.as_bytes(), &body[start + replaced..]].concat())
}
