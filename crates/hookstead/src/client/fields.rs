use std::str::FromStr;

use domain::{FieldError, Problem};
use serde_json::Value;

/// `name=text`, or `name:=JSON` for a number, a list, an object, `true`, `false` or `null`.
#[derive(Debug, Clone)]
pub struct Field(String, Value);

impl FromStr for Field {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let (name, value) = typed.split_once('=').ok_or("must be name=text or name:=JSON")?;
        match name.strip_suffix(':') {
            Some(name) => {
                Ok(Self(name.to_owned(), serde_json::from_str(value).map_err(|error| format!("is not JSON: {error}"))?))
            }
            None => Ok(Self(name.to_owned(), value.into())),
        }
    }
}

pub(super) fn object(fields: Vec<Field>) -> Value {
    Value::Object(fields.into_iter().map(|Field(name, value)| (name.replace('-', "_"), value)).collect())
}

/// For a field that was refused as text, and that would have been a number, a list or the like with `:=`.
pub(super) fn advice(sent: &Value, refusal: &Problem) -> Option<String> {
    let FieldError { field, message } = refusal.errors.first()?;
    let meant: Value = serde_json::from_str(sent.get(field)?.as_str()?).ok()?;
    // A bare number for a duration lacks its unit, and `:=` would not mend that.
    let is_the_cure = !meant.is_number() || message == "must be a number";
    (is_the_cure && !meant.is_string()).then(|| format!("`{field}=` sends text, so write `{field}:=`"))
}
