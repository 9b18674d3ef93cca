//! Serves TLS from a certificate's files, and follows them as they are renewed.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
use jobs::Supervisor;
use parking_lot::RwLock;
use rustls::{
    ServerConfig,
    crypto::aws_lc_rs::default_provider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};

/// The files are polled and not watched, which also follows the symbolic links that certbot and Kubernetes swap.
const READ_EVERY: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
#[group(id = "tls")]
pub(super) struct Options {
    /// Serve HTTPS with this certificate chain in PEM. A renewed one is taken up without a restart
    #[arg(long, env = "HOOKSTEAD_TLS_CERT", requires = "tls_key", value_name = "FILE")]
    tls_cert: Option<PathBuf>,

    /// The certificate's private key in PEM
    #[arg(long, env = "HOOKSTEAD_TLS_KEY", requires = "tls_cert", value_name = "FILE")]
    tls_key: Option<PathBuf>,
}

impl Options {
    pub(super) fn is_on(&self) -> bool {
        self.tls_cert.is_some()
    }

    pub(super) async fn start(&self, background: &mut Supervisor) -> anyhow::Result<Option<ServerConfig>> {
        let Some((chain, key)) = self.tls_cert.clone().zip(self.tls_key.clone()) else { return Ok(None) };
        let certificate = Arc::new(Certificate { current: RwLock::new(load(&chain, &key).await?), chain, key });
        background.spawn("certificate", &certificate, Certificate::follow_renewals);
        let config = ServerConfig::builder_with_provider(default_provider().into());
        Ok(Some(config.with_safe_default_protocol_versions()?.with_no_client_auth().with_cert_resolver(certificate)))
    }
}

#[derive(Debug)]
struct Certificate {
    chain: PathBuf,
    key: PathBuf,
    current: RwLock<Arc<CertifiedKey>>,
}

impl Certificate {
    fn current(&self) -> Arc<CertifiedKey> {
        self.current.read().clone()
    }

    /// A renewal writes two files, so a pair that does not fit leaves the old one in use.
    async fn follow_renewals(self: Arc<Self>) {
        let mut last_error = None;
        loop {
            tokio::time::sleep(READ_EVERY).await;
            let loaded = load(&self.chain, &self.key).await.map_err(|error| format!("{error:#}"));
            match &loaded {
                Ok(renewed) if renewed.cert != self.current().cert => {
                    *self.current.write() = renewed.clone();
                    tracing::info!("serving a renewed TLS certificate");
                }
                Err(error) if last_error.as_ref() != Some(error) => {
                    tracing::warn!(error, "keeping the old TLS certificate");
                }
                _ => {}
            }
            last_error = loaded.err();
        }
    }
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.current())
    }
}

async fn load(chain: &Path, key: &Path) -> anyhow::Result<Arc<CertifiedKey>> {
    let read = async |path: &Path| tokio::fs::read(path).await.context(format!("could not read {}", path.display()));
    let certificates = CertificateDer::pem_slice_iter(&read(chain).await?).collect::<Result<Vec<_>, _>>().ok();
    let certificates = certificates
        .filter(|found| !found.is_empty())
        .with_context(|| format!("--tls-cert {} holds no certificate in PEM", chain.display()))?;
    // The parser's own error could quote a line of the key.
    let key = PrivateKeyDer::from_pem_slice(&read(key).await?)
        .ok()
        .with_context(|| format!("--tls-key {} holds no unencrypted private key in PEM", key.display()))?;
    let pair = CertifiedKey::from_der(certificates, key, &default_provider());
    Ok(pair.context("--tls-key is not the key of the first certificate in --tls-cert")?.into())
}
