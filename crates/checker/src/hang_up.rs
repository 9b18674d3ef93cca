//! Requests whose connection drops. An HTTP client cannot be told when to give up, so these are written by hand.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use providers::Sample;
use rustls::{ClientConfig, pki_types::ServerName};
use rustls_platform_verifier::ConfigVerifierExt;
use tokio::{
    io::{AsyncWrite, AsyncWriteExt},
    net::TcpStream,
    time::{sleep, timeout},
};
use tokio_rustls::TlsConnector;
use url::{Position, Url};

use crate::sender::TIMEOUT;

/// Sends the head and the first `body_bytes` of the body, waits for `linger`, and closes without reading a reply.
pub(crate) async fn hang_up(request: &Sample, body_bytes: usize, linger: Duration) -> anyhow::Result<()> {
    let url: Url = request.url.parse()?;
    let mut connection = timeout(TIMEOUT, connect(&url)).await?.context("could not connect to the handler")?;
    let bytes = [head(&url, request).as_bytes(), &request.body[..body_bytes]].concat();
    // The handler may hang up first, which ends the request just as well.
    let _ = timeout(TIMEOUT, async { connection.write_all(&bytes).await.and(connection.flush().await) }).await;
    sleep(linger).await;
    Ok(())
}

async fn connect(url: &Url) -> anyhow::Result<Box<dyn AsyncWrite + Unpin + Send>> {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
    let socket = TcpStream::connect((host.as_str(), url.port_or_known_default().unwrap_or_default())).await?;
    if url.scheme() == "http" {
        return Ok(Box::new(socket));
    }
    let tls = TlsConnector::from(Arc::new(ClientConfig::with_platform_verifier()?));
    Ok(Box::new(tls.connect(ServerName::try_from(host)?, socket).await?))
}

fn head(url: &Url, request: &Sample) -> String {
    let (target, host) = (&url[Position::BeforePath..], &url[Position::BeforeHost..Position::AfterPort]);
    let headers: String = request.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    format!("POST {target} HTTP/1.1\r\nhost: {host}\r\ncontent-length: {}\r\n{headers}\r\n", request.body.len())
}
