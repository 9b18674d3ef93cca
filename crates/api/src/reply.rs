use std::{fmt, time::Duration};

use actix_web::{
    HttpResponse, ResponseError,
    http::{StatusCode, header},
};
use domain::{FieldError, Problem};
use serde::Serialize;
use tenant_config::{ConfigError, idempotency};

pub(crate) type Result<T, E = ApiError> = std::result::Result<T, E>;
pub(crate) type Reply = Result<HttpResponse>;

/// Why a handler stopped early.
#[derive(Debug, derive_more::Display)]
pub(crate) enum ApiError {
    #[display("{}", _0.code)]
    Problem(Problem, Option<Duration>),
    /// The request was made before under the same `Idempotency-Key`.
    #[display("already done")]
    AlreadyDone(idempotency::Reply),
}

impl ApiError {
    pub(crate) fn new(status: u16, code: &str, detail: impl Into<String>) -> Self {
        Self::Problem(Problem::new(status, code, detail), None)
    }

    pub(crate) fn not_found(what: &'static str) -> Self {
        ConfigError::NotFound(what).into()
    }

    pub(crate) fn invalid(field: &str, message: impl fmt::Display) -> Self {
        ConfigError::invalid(field, message).into()
    }

    pub(crate) fn unauthenticated(detail: &str) -> Self {
        Self::new(401, "unauthenticated", detail)
    }

    pub(crate) fn forbidden(detail: impl Into<String>) -> Self {
        Self::new(403, "forbidden", detail)
    }

    pub(crate) fn only_publishes() -> Self {
        Self::forbidden("A publisher's key may only publish, with POST /v1/events.")
    }

    pub(crate) fn suspended() -> Self {
        let detail = "The account is suspended, so it can only erase data and take access away. Ask the operator.";
        Self::new(403, "account_suspended", detail)
    }

    pub(crate) fn rate_limited(detail: impl Into<String>, wait: Duration) -> Self {
        Self::Problem(Problem::new(429, "rate_limited", detail), Some(wait))
    }

    pub(crate) fn unavailable(detail: &str) -> Self {
        Self::Problem(Problem::new(503, "unavailable", detail), Some(Duration::from_secs(5)))
    }

    fn internal(cause: impl fmt::Display) -> Self {
        tracing::error!(%cause, "a request failed");
        Self::new(500, "internal", "The server failed. Give its operator this reply's X-Request-Id.")
    }
}

impl From<FieldError> for ApiError {
    fn from(error: FieldError) -> Self {
        let problem = Problem::new(422, "invalid_input", format!("`{}` {}.", error.field, error.message));
        Self::Problem(Problem { errors: vec![error], ..problem }, None)
    }
}

impl From<sqlx::Error> for ApiError {
    fn from(error: sqlx::Error) -> Self {
        database::Error::from(error).into()
    }
}

impl From<database::Error> for ApiError {
    fn from(error: database::Error) -> Self {
        if !error.is_transient() {
            return Self::internal(error);
        }
        if matches!(error, database::Error::ArchiveUnavailable(_)) {
            tracing::warn!(%error, "a request needs the archive");
            return Self::unavailable("Older bodies are in an archive that cannot be reached now. Try again later.");
        }
        tracing::warn!(%error, "the database is not available");
        Self::unavailable("The database is not available. Try again shortly.")
    }
}

impl From<ConfigError> for ApiError {
    fn from(error: ConfigError) -> Self {
        match error {
            ConfigError::NotFound(what) => Self::new(404, "not_found", format!("There is no such {what}.")),
            ConfigError::Invalid { field, message } => FieldError { field, message, line: None }.into(),
            ConfigError::Conflict { code, detail } => Self::new(409, code, detail),
            ConfigError::LimitReached { limit, plan, most } => {
                let detail =
                    format!("The plan \"{plan}\" has a `{limit}` of {most}. Delete one, or ask for a larger plan.");
                Self::new(403, "plan_limit_reached", detail)
            }
            ConfigError::Storage(error) => error.into(),
        }
    }
}

impl std::error::Error for ApiError {}

impl ResponseError for ApiError {
    fn status_code(&self) -> StatusCode {
        let (Self::Problem(Problem { status, .. }, _) | Self::AlreadyDone(idempotency::Reply { status, .. })) = self;
        StatusCode::from_u16(*status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }

    fn error_response(&self) -> HttpResponse {
        let mut response = HttpResponse::build(self.status_code());
        match self {
            Self::AlreadyDone(reply) => {
                response.insert_header(("idempotent-replayed", "true"));
                response.content_type(header::ContentType::json()).body(reply.body.clone())
            }
            Self::Problem(problem, wait) => {
                if let Some(wait) = wait {
                    response.insert_header((header::RETRY_AFTER, wait.as_secs_f64().ceil().max(1.0) as u64));
                }
                if problem.status == 401 {
                    response.insert_header((header::WWW_AUTHENTICATE, "Bearer"));
                }
                response.content_type(Problem::CONTENT_TYPE).json(problem)
            }
        }
    }
}

pub(crate) fn ok(body: impl Serialize) -> Reply {
    Ok(HttpResponse::Ok().json(body))
}
