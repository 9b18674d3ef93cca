use std::rc::Rc;

use actix_web::{HttpResponse, get, http::header};
use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use domain::EventId;
use futures_util::stream;
use serde::Serialize;
use serde_json::json;
use store::{
    attempts, events,
    payloads::{self, Stored},
    selection::{Selection, Walk, summary},
};
use tenant_config::audit::Act;
use utoipa_actix_web::service_config::ServiceConfig;
use uuid::Uuid;

use super::{
    selections,
    trace::{Trace, traces},
};
use crate::{
    access::Developer,
    input::{Reference, WithReference},
    reply::{Reply, Result},
};

const EVENTS_AT_A_TIME: i64 = 200;
/// After an outage, an event can have hundreds of attempts. A batch ends with the event that passes this many.
const ATTEMPTS_AT_A_TIME: i64 = 2000;

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(download);
}

#[derive(Serialize)]
struct Line {
    #[serde(flatten)]
    trace: Trace,
    query: Option<String>,
    body: Option<String>,
    body_base64: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unreadable: bool,
}

/// Export events
///
/// JSON lines, oldest first. Each is an event's trace, with its `query` and its exact body as `body_base64` (null once
/// erased). A body in UTF-8 is also there as text, in `body`. One whose stored body is damaged has `unreadable: true`.
///
/// A failure midway breaks the connection off, so a download that ends cleanly is whole.
#[utoipa::path(params(Selection, Reference), responses((status = 200, content_type = "application/x-ndjson")))]
#[get("/v1/export")]
async fn download(
    tenant: Developer,
    WithReference(mut selection, Reference { reference }): WithReference<Selection>,
) -> Reply {
    let mut change = tenant.begin().await?;
    selections::check(&mut change, &tenant, &mut selection).await?;
    let asked =
        json!({"selection": summary::without_texts(summary::of(&selection, json!({}))), "reference": reference});
    change.no_content(Act::new("events.exported", tenant.account.id).after(&asked)).await?;

    let export = Rc::new((EventId::first_at(tenant.now()).uuid(), tenant, selection));
    let lines = stream::try_unfold(Some(Uuid::nil()), move |cursor| {
        let export = export.clone();
        async move {
            let (end, tenant, selection) = &*export;
            match cursor {
                Some(after) => next_lines(tenant, selection, after, *end).await.map(Some),
                None => Ok(None),
            }
        }
    });
    let download = header::ContentDisposition::attachment("events.jsonl");
    Ok(HttpResponse::Ok().content_type("application/x-ndjson").insert_header(download).streaming(lines))
}

/// No connection is held while the client reads, however slowly it does.
async fn next_lines(
    tenant: &Developer,
    selection: &Selection,
    after: Uuid,
    end: Uuid,
) -> Result<(Bytes, Option<Uuid>)> {
    let (_slot, db) = (tenant.heavy_slot().await, &mut *tenant.db_again().await?);
    let walk = Walk {
        after,
        before: end,
        newest_first: false,
        most_rows: EVENTS_AT_A_TIME,
        loads_bodies: true,
        destination: None,
    };
    let mut batch = selection.next(db, tenant.bodies(), tenant.scope, &walk).await?;
    let (counts, mut so_far) = (attempts::count_with_deliveries(db, tenant.scope, &batch.ids()).await?, 0);
    if let Some(last) = counts.into_iter().position(|count| {
        so_far += count;
        so_far > ATTEMPTS_AT_A_TIME
    }) {
        batch.truncate(last + 1);
    }
    let events = events::find_all(db, tenant.bodies(), tenant.scope, &batch.ids()).await?;
    let ids: Vec<_> = events.iter().map(|event| event.id).collect();
    let payloads = payloads::load_each(db, tenant.bodies(), tenant.scope, &ids).await?;
    let mut lines = Vec::new();
    for (trace, payload) in traces(db, tenant, events).await?.into_iter().zip(payloads).rev() {
        let (unreadable, payload) = (matches!(payload, Stored::Damaged), payload.whole());
        let line = Line {
            trace,
            query: payload.as_ref().map(|payload| String::from_utf8_lossy(&payload.query).into_owned()),
            body: payload.as_ref().and_then(|payload| String::from_utf8(payload.body.to_vec()).ok()),
            body_base64: payload.map(|payload| BASE64_STANDARD.encode(payload.body)),
            unreadable,
        };
        serde_json::to_writer(&mut lines, &line).expect("a line is plain data");
        lines.push(b'\n');
    }
    Ok((lines.into(), batch.cursor))
}
