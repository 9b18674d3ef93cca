//! What a browser opens. Everything is in the binary, so no page makes an outside request.

use actix_web::{HttpResponse, http::header, web};
use utoipa_swagger_ui::{Config, SwaggerUi};

use crate::openapi;

const POLICY: &str =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; frame-ancestors 'none'";

const FILES: [(&str, &str, &str); 3] = [
    ("/link", "text/html; charset=utf-8", include_str!("../pages/link.html")),
    ("/link.js", "text/javascript; charset=utf-8", include_str!("../pages/link.js")),
    ("/link.css", "text/css; charset=utf-8", include_str!("../pages/link.css")),
];

pub(crate) fn configure(config: &mut web::ServiceConfig) {
    for (path, content_type, content) in FILES {
        let serve = move || async move {
            HttpResponse::Ok()
                .content_type(content_type)
                .insert_header((header::CONTENT_SECURITY_POLICY, POLICY))
                .body(content)
        };
        config.route(path, web::get().to(serve));
    }
    let docs = || HttpResponse::Ok().content_type("text/html; charset=utf-8").body(include_str!("../pages/docs.html"));
    config
        .route("/openapi.json", web::get().to(async || HttpResponse::Ok().json(openapi::document())))
        .route("/docs", web::get().to(move || async move { docs() }))
        .service(web::redirect("/", "docs"))
        .service(
            SwaggerUi::new("/docs/{file:.+}")
                .config(Config::from("openapi.json").validator_url("none").use_base_layout()),
        )
        .service(web::redirect("/docs/", "../docs"));
}
