//! Keeps the requests that fail verification, and gives them a second hearing under today's secret.

use std::time::{Duration, Instant};

use bytes::Bytes;
use database::{Batcher, Database, Sealer, Statement};
use domain::{AccountId, EndpointId, EventId, RejectionId};
use providers::Request;
use quick_cache::sync::Cache;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use store::{
    admission::{self, Admission, NewEvent},
    jobs::{JobKind, Progress, Runner, Step, Task},
    rejections::{self, Filing, KeptRequest, NewRejection},
};
use tenant_config::{
    Installation,
    endpoints::routes::{self, Route},
};

use crate::{
    body::Reservation,
    judge::{self, Arrival, Fault, Judgement},
    patience::PATIENCE,
};

/// For this long, an endpoint that was found at its cap sends no bodies to the database.
const BELIEVED_FULL_FOR: Duration = Duration::from_secs(1);
const MOST_FULL_ENDPOINTS: usize = 10_000;
/// Only a stranger sends more, and headers do not count towards the endpoint's cap on bytes.
const LARGEST_KEPT_HEAD: usize = 16 << 10;

/// All of a request but its body. A header's bytes are stored as the characters with the same numbers.
#[derive(Serialize, Deserialize)]
struct Head {
    method: String,
    url: String,
    headers: Vec<(String, String)>,
}

pub(crate) struct Rejections {
    writer: Batcher<File>,
    sealer: Sealer,
    found_full_at: Cache<EndpointId, Instant>,
}

impl Rejections {
    pub(crate) fn start(database: &Database, sealer: Sealer) -> Self {
        Self { writer: Batcher::start(database, File), sealer, found_full_at: Cache::new(MOST_FULL_ENDPOINTS) }
    }

    pub(crate) async fn file(
        &self,
        route: &Route,
        arrival: &Arrival<'_>,
        fault: &Fault,
        reservation: &Reservation,
    ) -> sqlx::Result<Filing> {
        let id = RejectionId::at(arrival.at);
        let is_full = self.found_full_at.get(&route.endpoint_id).is_some_and(|at| at.elapsed() < BELIEVED_FULL_FOR);
        let head = (!is_full)
            .then(|| self.sealer.seal(rejections::place(route.scope.uuid(), id.uuid()), &Head::of(&arrival.request)));
        let rejection = NewRejection {
            scope: route.scope,
            config_version: route.config_version,
            id,
            endpoint_id: route.endpoint_id,
            received_at: arrival.at,
            reason: fault.code(),
            detail: fault.to_string(),
            address: arrival.address.map(|address| address.to_string()),
            request: head.filter(|head| head.len() <= LARGEST_KEPT_HEAD).map(|head| (head, arrival.body.clone())),
        };
        let filing = self.writer.submit((rejection, reservation.clone())).await?;
        if !is_full && filing == (Filing::Dropped { at_cap: true }) {
            self.found_full_at.insert(route.endpoint_id, Instant::now());
        }
        Ok(filing)
    }
}

impl Head {
    fn of(request: &Request) -> Self {
        let as_text = |value: &[u8]| value.iter().copied().map(char::from).collect();
        Self {
            method: request.method.to_owned(),
            url: request.url.to_owned(),
            headers: request.headers.iter().map(|(name, value)| ((*name).to_owned(), as_text(value))).collect(),
        }
    }
}

struct File;

impl Statement for File {
    type Item = (NewRejection, Reservation);
    type Answer = Filing;

    const PURPOSE: &str = "keep rejections";
    const MAX_ITEMS: usize = 1024;
    const PATIENCE: Duration = PATIENCE;

    /// Slows a flood to what real events do not notice.
    fn gap_after(_: &[&Self::Item]) -> Duration {
        Duration::from_millis(40)
    }

    fn bytes((rejection, _): &Self::Item) -> usize {
        rejection.request.as_ref().map_or(0, |(head, body)| head.len() + body.len())
    }

    fn account((rejection, _): &Self::Item) -> Option<AccountId> {
        Some(rejection.scope.account_id())
    }

    async fn run(&self, db: &mut PgConnection, items: &[&Self::Item]) -> sqlx::Result<Vec<Filing>> {
        rejections::file(db, &items.iter().map(|(rejection, _)| rejection).collect::<Vec<_>>()).await
    }
}

/// The task of verifying an endpoint's rejections again.
#[derive(Serialize, Deserialize)]
pub struct RejectionRetry {
    pub endpoint_id: EndpointId,
}

impl Task for RejectionRetry {
    const KIND: JobKind = JobKind::RejectionRetry;
}

/// Those that now pass go through deduplication like any request, and stop being rejections in the same commit.
pub struct RejectionRunner(pub Installation);

impl Runner for RejectionRunner {
    type Task = RejectionRetry;

    async fn step(&self, db: &mut PgConnection, step: Step<RejectionRetry>) -> sqlx::Result<Progress> {
        let Step { scope, task: RejectionRetry { endpoint_id }, cursor, created_at } = step;
        let Some(route) = routes::load(db, &self.0, scope, endpoint_id).await? else { return Ok(Progress::default()) };
        let (mut progress, mut passed) = (Progress::default(), Vec::new());
        for kept in rejections::lock_next(db, scope, endpoint_id, cursor, created_at).await? {
            let id = kept.id;
            match self.judge_again(&route, kept) {
                None | Some(Judgement::Rejected(_)) => {}
                Some(Judgement::Unwanted | Judgement::Handshake(_)) => passed.push(id),
                Some(Judgement::Event(event)) => {
                    if !admit(db, event).await? {
                        progress.cursor.get_or_insert(cursor);
                        break;
                    }
                    passed.push(id);
                }
            }
            progress.cursor = Some(id.uuid());
            progress.matched += 1;
        }
        rejections::delete(db, scope, &passed).await?;
        Ok(Progress { processed: passed.len(), ..progress })
    }
}

impl RejectionRunner {
    fn judge_again(&self, route: &Route, kept: KeptRequest) -> Option<Judgement> {
        let place = rejections::place(route.scope.uuid(), kept.id.uuid());
        let head: Head = self.0.sealer.open(place, &kept.sealed).ok()?;
        let values: Vec<Vec<u8>> =
            head.headers.iter().map(|(_, text)| text.chars().map(|c| c as u8).collect()).collect();
        let headers: Vec<_> = head.headers.iter().zip(&values).map(|((name, _), value)| (&**name, &**value)).collect();
        let (body, now) = (Bytes::from(kept.body), self.0.clock.now());
        let arrival = Arrival {
            request: Request { method: &head.method, url: &head.url, headers: &headers, body: &body },
            body: body.clone(),
            address: kept.address.and_then(|address| address.parse().ok()),
            at: kept.received_at,
        };
        Some(judge::judge(route, self.0.graces, &arrival, EventId::at(now), now))
    }
}

/// False if the configuration has changed, which the next step will load.
async fn admit(db: &mut PgConnection, mut event: NewEvent) -> sqlx::Result<bool> {
    loop {
        match admission::admit(db, &[&event]).await?.pop() {
            Some(Admission::Stored | Admission::Duplicate(_)) => return Ok(true),
            Some(Admission::KeyReused) => judge::set_aside(&mut event),
            Some(Admission::KeySwept) => {}
            Some(Admission::ConfigChanged) | None => return Ok(false),
        }
    }
}
