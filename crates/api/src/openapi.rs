//! The OpenAPI document. Each handler describes its own operation, and what all operations share is added here.

use std::sync::LazyLock;

use actix_web::{App, HttpRequest, HttpResponse, ResponseError, dev::ResourceDef, http::header};
use domain::{AlertId, Cursor, Label, Moment, Month, Problem, ResponseStatus};
use serde_json::{Value, json};
use utoipa::OpenApi;
use utoipa_actix_web::AppExt;

use crate::{authenticate::ACCOUNT_HEADER, change::IDEMPOTENCY_HEADER, reply::ApiError, routes};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Hookstead",
        description = "A multi-tenant webhook relay. Providers post to `/in/{token}`; this is the API that configures it and shows what happened."
    ),
    components(schemas(Problem, Cursor, Label, Moment, Month, ResponseStatus, AlertId))
)]
struct Shared;

/// Operations under these paths are about a user or the installation, and not about an account.
const WITHOUT_ACCOUNT: [&str; 10] = [
    "/healthz",
    "/metrics",
    "/readyz",
    "/v1/admin/",
    "/v1/links",
    "/v1/me/",
    "/v1/password-resets",
    "/v1/providers",
    "/v1/sessions",
    "/v1/signups",
];

const IGNORE_IDEMPOTENCY_KEY: [&str; 7] =
    ["/config/diff", "/sign", "/pull", "/ack", "/filters/try", "/transforms/try", "/destinations/{id}/test"];

static DOCUMENT: LazyLock<Value> = LazyLock::new(|| {
    let app = App::new().into_utoipa_app().openapi(Shared::openapi());
    let (_, document) = app
        .configure(routes::health::configure)
        .configure(routes::configure)
        .configure(routes::publishing::configure)
        .split_for_parts();
    let mut document = json!(document);
    document["components"]["securitySchemes"] = json!({ "bearer": {
        "type": "http",
        "scheme": "bearer",
        "description": "An API key, a sign-in's access token, or the operator's key.",
    }});
    document["security"] = json!([{ "bearer": [] }]);
    for (path, operations) in document["paths"].as_object_mut().into_iter().flatten() {
        for (method, operation) in operations.as_object_mut().into_iter().flatten() {
            complete(operation, method, path);
        }
    }
    document
});

pub fn document() -> &'static Value {
    &DOCUMENT
}

fn complete(operation: &mut Value, method: &str, path: &str) {
    let segments = path.trim_start_matches("/v1").split('/').skip(1);
    let tag = segments.take(if path.starts_with("/v1/admin/") { 2 } else { 1 }).collect::<Vec<_>>().join("-");
    let name = operation["operationId"].as_str().unwrap_or_default();
    operation["operationId"] = json!(format!("{}_{name}", tag.replace('-', "_")));
    operation["tags"] = json!([tag]);

    let mut parameters = operation["parameters"].as_array().cloned().unwrap_or_default();
    let mut add_header = |name, description| {
        parameters
            .push(json!({ "name": name, "in": "header", "description": description, "schema": { "type": "string" } }));
    };
    if !WITHOUT_ACCOUNT.iter().any(|prefix| format!("{path}/").starts_with(prefix)) {
        add_header(ACCOUNT_HEADER, "The account's id. Users and operators must name one; an API key implies its own.");
    }
    if (method, path) == ("post", "/v1/events") {
        add_header(IDEMPOTENCY_HEADER, "The event's dedup key, unless the body has an `id`.");
    } else if method == "post"
        && operation["security"].is_null()
        && !IGNORE_IDEMPOTENCY_KEY.iter().any(|end| path.ends_with(end))
    {
        add_header(
            IDEMPOTENCY_HEADER,
            "For 24 hours, a repeat with this key gets the first reply and changes nothing.",
        );
    }
    operation["parameters"] = json!(parameters);

    for (status, response) in operation["responses"].as_object_mut().into_iter().flatten() {
        let reason = status.parse::<actix_web::http::StatusCode>().ok().and_then(|status| status.canonical_reason());
        if response["description"].as_str().is_none_or(str::is_empty) {
            response["description"] = json!(reason);
        }
    }
    let problem = json!({ Problem::CONTENT_TYPE: { "schema": { "$ref": "#/components/schemas/Problem" } } });
    operation["responses"]["4XX"] = json!({ "description": "The request was refused.", "content": problem });
    operation["responses"]["5XX"] = json!({ "description": "The server could not do it now.", "content": problem });
}

/// The methods that a path takes.
fn methods_of(path: &str) -> Vec<&'static str> {
    static ROUTES: LazyLock<Vec<(ResourceDef, String)>> = LazyLock::new(|| {
        let paths = document()["paths"].as_object().into_iter().flatten();
        let methods = |operations: &'static Value| operations.as_object().into_iter().flat_map(|it| it.keys());
        paths
            .flat_map(|(path, it)| methods(it).map(|method| (ResourceDef::new(path.as_str()), method.to_uppercase())))
            .collect()
    });
    ROUTES.iter().filter(|(route, _)| route.is_match(path)).map(|(_, method)| method.as_str()).collect()
}

pub(crate) async fn no_such_route(request: HttpRequest) -> HttpResponse {
    let allowed = methods_of(request.path());
    if allowed.is_empty() || allowed.contains(&request.method().as_str()) {
        return ApiError::new(404, "not_found", "This node has no such route. See /docs.").error_response();
    }
    let allowed = allowed.join(", ");
    let mut response =
        ApiError::new(405, "method_not_allowed", format!("This route takes {allowed}.")).error_response();
    if let Ok(allowed) = allowed.try_into() {
        response.headers_mut().insert(header::ALLOW, allowed);
    }
    response
}
