use actix_web::get;
use domain::Page;
use serde::{Deserialize, Serialize};
use tenant_config::names;
use utoipa::{IntoParams, ToSchema};
use utoipa_actix_web::service_config::ServiceConfig;

use crate::{
    access::Viewer,
    input::Query,
    reply::{ApiError, Reply, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(list);
}

const MOST_IDS: usize = 100;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Asked {
    /// Up to 100, separated by commas.
    ids: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct NameOfId {
    id: String,
    name: String,
    deleted: bool,
}

/// Look up the names of endpoints, destinations, alert channels, keys and members
///
/// A deleted endpoint or destination keeps its name while it has history. An id that has no name is left out.
#[utoipa::path(params(Asked), responses((status = 200, body = Page<NameOfId>)))]
#[get("/v1/names")]
async fn list(tenant: Viewer, Query(Asked { ids }): Query<Asked>) -> Reply {
    let asked: Vec<_> = ids
        .iter()
        .flat_map(|ids| ids.split(','))
        .filter_map(|id| Some((id.trim(), names::uuid_in(id.trim())?)))
        .collect();
    if asked.len() > MOST_IDS {
        return Err(ApiError::invalid("ids", format!("must be at most {MOST_IDS} ids")));
    }
    let uuids: Vec<_> = asked.iter().map(|(_, uuid)| *uuid).collect();
    let mut known = names::of(&mut *tenant.db().await?, tenant.scope, &uuids).await?;
    let found = asked.into_iter().filter_map(|(id, uuid)| {
        known.remove(&uuid).map(|named| NameOfId { id: id.to_owned(), name: named.name, deleted: named.is_deleted })
    });
    ok(Page::whole(found.collect()))
}
