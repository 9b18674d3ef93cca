//! Requests that a command makes for whoever runs it.

use std::time::Duration;

use anyhow::anyhow;
use domain::{AddressPolicy, DestinationUrl};
use http::{HeaderMap, HeaderName, HeaderValue};
use outbound::Answer;
use providers::Sample;

const TIMEOUT: Duration = Duration::from_secs(30);
const SHOWN_BYTES: usize = 4096;

pub(crate) async fn post(sample: Sample) -> anyhow::Result<Answer> {
    let mut headers = HeaderMap::new();
    for (name, value) in sample.headers {
        headers.append(HeaderName::try_from(name)?, HeaderValue::try_from(value)?);
    }
    let url: DestinationUrl = sample.url.parse()?;
    let answer = client()?.post(&url, headers, sample.body.into(), TIMEOUT, SHOWN_BYTES).await;
    answer.map_err(|failure| anyhow!("could not post to {url:?}: {failure}"))
}

pub(crate) fn client() -> anyhow::Result<outbound::Client> {
    Ok(outbound::Client::new(anywhere()?)?)
}

/// Whoever runs a command may aim it anywhere that their own machine can reach.
pub(crate) fn anywhere() -> anyhow::Result<AddressPolicy> {
    Ok(AddressPolicy::admitting(vec!["0.0.0.0/0".parse()?, "::/0".parse()?]))
}
