use std::{collections::HashSet, num::NonZero, thread, time::Duration};

use database::{Batcher, Database, Statement};
use sqlx::PgConnection;
use store::{
    FreshPayloads, Wakeups,
    admission::{self, Admission, NewEvent},
};

use crate::{
    body::{LARGE_BYTES, Reservation},
    patience::PATIENCE,
};

/// What a delivery adds to the statement, so that a wide fan-out makes for a short batch.
const BYTES_PER_DELIVERY: usize = 256;

pub(crate) struct Writer {
    small: Batcher<Admit>,
    large: Batcher<Admit>,
}

impl Writer {
    pub(crate) fn start(database: &Database, wakeups: Wakeups, fresh: FreshPayloads) -> Self {
        let admit = Admit { wakeups, fresh };
        // Each writer keeps a PostgreSQL process busy, and fewer of them make larger batches, which cost less.
        let writers = thread::available_parallelism().map_or(1, NonZero::get).div_ceil(2).min(4);
        Self { small: Batcher::start(database, admit.clone(), writers), large: Batcher::start(database, admit, 1) }
    }

    pub(crate) async fn write(&self, event: NewEvent, reservation: Reservation) -> sqlx::Result<Admission> {
        let writer = if event.payload.body.len() > LARGE_BYTES { &self.large } else { &self.small };
        writer.submit((event, reservation)).await
    }
}

pub(crate) fn extra_time_for(bytes: usize) -> Duration {
    Admit::patience_for(bytes) - Admit::PATIENCE
}

#[derive(Clone)]
struct Admit {
    wakeups: Wakeups,
    fresh: FreshPayloads,
}

impl Statement for Admit {
    type Item = (NewEvent, Reservation);
    type Answer = Admission;

    const PURPOSE: &str = "store events";
    const MAX_ITEMS: usize = 512;
    const GAP: Duration = Duration::from_millis(3);
    const PATIENCE: Duration = PATIENCE;

    fn bytes((event, _): &Self::Item) -> usize {
        event.payload.body.len() + event.deliveries.len() * BYTES_PER_DELIVERY
    }

    async fn run(&self, db: &mut PgConnection, items: &[&Self::Item]) -> sqlx::Result<Vec<Admission>> {
        let events: Vec<_> = items.iter().map(|(event, _)| event).collect();
        let admissions = admission::admit(db, &events).await?;
        let mut lanes = HashSet::new();
        for (event, admission) in events.iter().zip(&admissions) {
            if *admission == Admission::Stored && event.skip.is_none() {
                self.fresh.offer(event.id, &event.payload, event.deliveries.len());
                lanes.extend(event.deliveries.iter().map(|delivery| delivery.destination_id));
            }
        }
        self.wakeups.hint(lanes);
        Ok(admissions)
    }
}
