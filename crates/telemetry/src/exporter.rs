use std::time::Duration;

use opentelemetry_sdk::{
    Resource,
    error::OTelSdkResult,
    trace::{SpanData, SpanExporter},
};
use parking_lot::Mutex;

/// Logs when exports begin to fail and when they work again. The SDK itself drops a failed batch in silence.
#[derive(Debug)]
pub(crate) struct LoggingExporter {
    inner: opentelemetry_otlp::SpanExporter,
    last_error: Mutex<Option<String>>,
}

impl LoggingExporter {
    pub(crate) fn new(inner: opentelemetry_otlp::SpanExporter) -> Self {
        Self { inner, last_error: Mutex::default() }
    }
}

impl SpanExporter for LoggingExporter {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let result = self.inner.export(batch).await;
        // The error has the status, and neither the URL nor the collector's words, which could repeat a credential.
        let error = result.as_ref().err().map(ToString::to_string);
        let mut last_error = self.last_error.lock();
        match &error {
            _ if error == *last_error => {}
            Some(error) => {
                tracing::warn!(error, "could not send traces; check --otlp-url and OTEL_EXPORTER_OTLP_HEADERS")
            }
            None => tracing::info!("the collector takes traces again"),
        }
        *last_error = error;
        result
    }

    fn shutdown_with_timeout(&self, timeout: Duration) -> OTelSdkResult {
        self.inner.shutdown_with_timeout(timeout)
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.inner.set_resource(resource);
    }
}
