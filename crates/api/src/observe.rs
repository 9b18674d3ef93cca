use std::time::Instant;

use actix_web::{
    body::MessageBody,
    dev::{ServiceRequest, ServiceResponse},
    http::header::HeaderName,
    middleware::Next,
};
use tracing::Instrument;

/// Gives each request an id, which is in its log lines and in `X-Request-Id`.
///
/// A line names the route and never the URL, whose path or query may be a secret. Webhooks that were taken, and
/// health checks, are logged only at `debug`: there are thousands a second.
pub async fn observe<B: MessageBody>(request: ServiceRequest, next: Next<B>) -> actix_web::Result<ServiceResponse<B>> {
    let (id, started) = (format!("req_{:016x}", fastrand::u64(..)), Instant::now());
    let span = tracing::error_span!("request", request_id = id);
    let mut response = next.call(request).instrument(span.clone()).await?;

    let (request, status) = (response.request(), response.status().as_u16());
    let is_api = request.path().starts_with("/v1/");
    if is_api {
        telemetry::metrics::api_answered(status);
    }
    let is_routine = status < 300 && !is_api;
    if !is_routine || tracing::enabled!(tracing::Level::DEBUG) {
        let method = request.method().as_str();
        let route =
            if request.path().starts_with("/in/") { Some("/in/{token}".to_owned()) } else { request.match_pattern() };
        let duration_ms = started.elapsed().as_micros() as f64 / 1000.0;
        span.in_scope(|| tracing::info!(method, route, status, duration_ms, "answered"));
    }
    if let Ok(id) = id.try_into() {
        response.headers_mut().insert(HeaderName::from_static("x-request-id"), id);
    }
    Ok(response)
}
