use std::{io, path::PathBuf};

use anyhow::Context;
use domain::{Secret, text};
use reqwest::Method;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{
    api::{Api, RECONNECT_PAUSE, is_worth_retrying},
    fields::read_text,
    names,
};

const TRIES: usize = 3;

#[derive(clap::Args, Serialize)]
pub struct Options {
    /// The event's type, such as invoice.paid
    #[arg(value_name = "TYPE")]
    #[serde(rename = "type")]
    event_type: String,

    /// The event's data, as JSON [default: standard input]
    #[serde(skip)]
    file: Option<PathBuf>,

    /// Its dedup key. Publishing it again with the same id and type is a duplicate [default: a random one]
    #[arg(long)]
    id: Option<String>,

    /// Events that share it are delivered one at a time, in order
    #[arg(long, value_name = "KEY")]
    order_key: Option<String>,

    /// Send it to this destination alone. Repeatable
    #[arg(long = "destination", value_name = "NAME_OR_ID")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    destination_ids: Vec<String>,
}

pub(super) async fn run(api: &Api, mut options: Options) -> anyhow::Result<()> {
    let data = match options.file.as_deref().filter(|file| *file != "-") {
        Some(file) => read_text(file)?,
        None => io::read_to_string(io::stdin()).context("could not read standard input as UTF-8")?,
    };
    let data: &RawValue = serde_json::from_str(text::trim(&data)).context("the data is not JSON")?;
    for destination in &mut options.destination_ids {
        *destination = api.id_of(&names::DESTINATION, destination).await?;
    }
    // With an id, trying again cannot make a second event.
    options.id.get_or_insert_with(|| Secret::random_token("").expose().to_owned());

    #[derive(Serialize)]
    struct Body<'a> {
        #[serde(flatten)]
        options: Options,
        data: &'a RawValue,
    }
    let (body, mut tries) = (serde_json::to_string(&Body { options, data })?, 1);
    let answer = loop {
        match api.send_text(Method::POST, "/v1/events", body.clone()).await {
            Err(error) if tries < TRIES && is_worth_retrying(&error) => tokio::time::sleep(RECONNECT_PAUSE).await,
            answer => break answer?,
        }
        tries += 1;
    };
    api.print_one(&serde_json::from_slice(&answer.bytes().await?).context("the answer is not JSON. Check --url")?);
    Ok(())
}
