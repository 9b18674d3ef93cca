use http::{HeaderName, HeaderValue};
use providers::Variation;

/// The flags that `check` and `send` share.
#[derive(clap::Args)]
pub struct VariationFlags {
    /// The events' type, such as invoice.paid. It goes where the sender puts it
    #[arg(long = "type", value_name = "TYPE")]
    event_type: Option<String>,

    /// Another header, as 'Name: value'. May be repeated
    #[arg(long = "header", short = 'H', value_name = "HEADER", value_parser = header)]
    headers: Vec<(String, String)>,
}

fn header(typed: &str) -> Result<(String, String), &'static str> {
    let (name, value) = typed.split_once([':', '=']).ok_or("must be 'Name: value'")?;
    let name = HeaderName::try_from(name.trim()).map_err(|_| "has a name that HTTP does not allow")?;
    HeaderValue::try_from(value.trim()).map_err(|_| "has a value that HTTP does not allow")?;
    Ok((name.to_string(), value.trim().to_owned()))
}

impl VariationFlags {
    pub fn variation(&self) -> Variation {
        Variation {
            event_type: self.event_type.as_deref().map(|it| it.trim().to_owned()),
            headers: self.headers.clone(),
        }
    }
}
