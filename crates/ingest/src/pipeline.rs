use std::sync::Arc;

use domain::EventId;
use store::{
    admission::{Admission, NewEvent},
    payloads::LARGE_BYTES,
    rejections::Filing,
};
use telemetry::traces;
use tenant_config::{TokenHash, endpoints::routes::Route};

use crate::{
    Ingest,
    body::{self, Reservation},
    judge::{self, Arrival, Judgement},
    reply::{Denial, Receipt, Success},
    writer::Writer,
};

/// What stays the same when a request is judged again.
struct Pending<'a> {
    writer: &'a Writer,
    arrival: &'a Arrival<'a>,
    reservation: Reservation,
    event_id: EventId,
    has_spent_rate: bool,
}

enum Conclusion {
    /// The write checked the configuration's version.
    Written(Result<Success, Denial>),
    Unconfirmed(Result<Success, Denial>),
    ConfigChanged,
}

impl Ingest {
    /// Judges a request and acts on it, again and again while the configuration turns out to have changed.
    pub(crate) async fn take(
        &self,
        writer: &Writer,
        token: TokenHash,
        mut route: Arc<Route>,
        arrival: &Arrival<'_>,
        reservation: Reservation,
    ) -> Result<Success, Denial> {
        let mut pending =
            Pending { writer, arrival, reservation, event_id: EventId::at(arrival.at), has_spent_rate: false };
        loop {
            match self.conclude(&route, &mut pending).await? {
                Conclusion::Written(answer) => return answer,
                Conclusion::Unconfirmed(answer) if self.routes.is_current(&route).await? => return answer,
                _ => route = self.routes.reload(token, &route).await?,
            }
        }
    }

    async fn conclude(&self, route: &Arc<Route>, pending: &mut Pending<'_>) -> Result<Conclusion, Denial> {
        let arrival = pending.arrival;
        if arrival.body.len() as u64 > route.account.limits.max_body_bytes {
            return Ok(Conclusion::Unconfirmed(Err(body::too_large(route))));
        }
        let success = |receipt| Ok(Success::Event(receipt, route.verifier.success_reply(&arrival.request)));
        let (graces, id) = (self.installation.graces, pending.event_id);
        let judgement = if arrival.body.len() > LARGE_BYTES {
            judge::judge_apart(route.clone(), graces, arrival, id).await.map_err(|_| Denial::Unavailable)?
        } else {
            judge::judge(route, graces, arrival, id, arrival.at)
        };
        Ok(match judgement {
            Judgement::Handshake(reply) => Conclusion::Unconfirmed(Ok(Success::Handshake(reply))),
            Judgement::Unwanted => Conclusion::Unconfirmed(success(Receipt::Ignored { event_id: () })),
            Judgement::Rejected(fault) => {
                match self.rejections.file(route, arrival, &fault, &pending.reservation).await? {
                    Filing::ConfigChanged => Conclusion::ConfigChanged,
                    _ => Conclusion::Written(Err(Denial::Rejected(fault))),
                }
            }
            Judgement::Event(event) => match self.spend_rate(route, pending) {
                Err(denial) => Conclusion::Unconfirmed(Err(denial)),
                Ok(()) => match pending.store(route, event).await? {
                    Some(receipt) => Conclusion::Written(success(receipt)),
                    None => Conclusion::ConfigChanged,
                },
            },
        })
    }

    fn spend_rate(&self, route: &Route, pending: &mut Pending) -> Result<(), Denial> {
        if let Some(rate) = route.account.limits.ingest_rate.filter(|_| !pending.has_spent_rate) {
            let limited = |wait| Denial::RateLimited { rate, plan: route.account.plan.clone(), wait };
            self.rates.spend(route.scope, rate).map_err(limited)?;
            pending.has_spent_rate = true;
        }
        Ok(())
    }
}

impl Pending<'_> {
    /// `None` if the configuration has changed.
    async fn store(&self, route: &Route, mut event: NewEvent) -> sqlx::Result<Option<Receipt>> {
        loop {
            match self.writer.write(event.clone(), self.reservation.clone()).await? {
                Admission::Stored => {
                    tracing::debug!(event = %event.id, endpoint = %event.payload.endpoint_id, "stored");
                    let arrival = traces::Arrival {
                        account: route.scope.account_id(),
                        endpoint: route.endpoint_id,
                        provider: route.verifier.provider().name(),
                        at: event.received_at.into(),
                    };
                    traces::arrived(event.id, &arrival);
                    return Ok(Some(Receipt::Accepted { event_id: event.id }));
                }
                Admission::Duplicate(event_id) => return Ok(Some(Receipt::Duplicate { event_id })),
                Admission::ConfigChanged => return Ok(None),
                Admission::KeyReused => judge::set_aside(&mut event),
                Admission::KeySwept => {}
            }
        }
    }
}
