-- What grows with traffic. `account_id` leads every key, so that a query reads one account and a table can be
-- spread over machines by it. There are no foreign keys: each would cost a lookup and a row lock for every event.
--
-- Some indexes have a predicate that is always true. It keeps the planner from using them for a lookup by id,
-- which it would do when it last saw the table empty, and then read all of an account's rows for each lookup.

CREATE TABLE events (
    account_id        uuid NOT NULL,
    id                uuid NOT NULL,
    endpoint_id       uuid NOT NULL,
    received_at       timestamptz NOT NULL,
    provider          text NOT NULL,
    -- Everything from here on is a stranger's, and so is bytes.
    event_type        bytea,
    provider_event_id bytea,
    method            bytea NOT NULL,
    query             bytea NOT NULL,
    headers           bytea NOT NULL,
    body              bytea NOT NULL,
    PRIMARY KEY (account_id, id)
);

-- A body that fits in the page once compressed stays in its row, which saves a second insert and its index entry.
ALTER TABLE events ALTER body SET STORAGE MAIN, ALTER headers SET STORAGE MAIN;

DO $$ BEGIN
    ALTER TABLE events ALTER body SET COMPRESSION lz4, ALTER headers SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    RAISE WARNING 'this PostgreSQL was built without lz4, so bodies take its slower default compression';
END $$;

-- For the event list's filters.
CREATE INDEX events_by_endpoint ON events (account_id, endpoint_id, id) WHERE endpoint_id IS NOT NULL;
CREATE INDEX events_by_type ON events (account_id, event_type, id) WHERE event_type IS NOT NULL;
CREATE INDEX events_by_provider_id ON events (account_id, provider_event_id) WHERE provider_event_id IS NOT NULL;

-- This primary key is what decides that a request is a duplicate. Hashes are 128 bits, which `uuid` holds inline.
CREATE TABLE dedup_keys (
    account_id uuid NOT NULL,
    key_hash   uuid NOT NULL,
    event_id   uuid NOT NULL,
    -- Only under a custom key, which is not trusted to tell two events apart.
    body_hash  uuid,
    PRIMARY KEY (account_id, key_hash)
);

-- A row for each repeat of an event, because a counter on the event would be a hot row.
CREATE TABLE duplicates (
    account_id uuid NOT NULL,
    event_id   uuid NOT NULL,
    id         uuid NOT NULL,
    PRIMARY KEY (account_id, event_id, id)
);

-- The deliveries that are pending. One moves to `deliveries` when it ends, so history is written once.
CREATE TABLE queue (
    account_id     uuid NOT NULL,
    id             uuid NOT NULL,
    event_id       uuid NOT NULL,
    destination_id uuid NOT NULL,
    created_at     timestamptz NOT NULL,
    due_at         timestamptz NOT NULL,
    -- Lets a node reserve memory before it loads the body.
    body_bytes     integer NOT NULL,
    retries_used   integer NOT NULL DEFAULT 0,
    -- Raised by a manual retry, so that the outcome of an attempt from before it does not undo it.
    generation     integer NOT NULL DEFAULT 0,
    trigger        text NOT NULL DEFAULT 'first'
        CONSTRAINT queue_knows_its_trigger CHECK (trigger IN ('first', 'retry', 'replay')),
    PRIMARY KEY (account_id, id)
) WITH (
    -- Rows live for milliseconds, so vacuum goes by the count of dead ones and is not throttled. Truncating the
    -- file would lock out ingest.
    autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 20000, autovacuum_vacuum_cost_delay = 0,
    vacuum_truncate = false
);

-- For a lane's rounds, and for an event's deliveries.
CREATE INDEX queue_by_lane ON queue (account_id, destination_id, trigger, due_at) WHERE destination_id IS NOT NULL;
CREATE INDEX queue_by_event ON queue (account_id, event_id) WHERE event_id IS NOT NULL;

-- The deliveries that have ended.
CREATE TABLE deliveries (
    account_id     uuid NOT NULL,
    id             uuid NOT NULL,
    event_id       uuid NOT NULL,
    destination_id uuid NOT NULL,
    created_at     timestamptz NOT NULL,
    finished_at    timestamptz NOT NULL,
    generation     integer NOT NULL DEFAULT 0,
    status         text NOT NULL CONSTRAINT deliveries_have_ended
        CHECK (status IN ('delivered', 'failed', 'skipped', 'cancelled', 'expired')),
    reason         text,
    PRIMARY KEY (account_id, id),
    CONSTRAINT deliveries_never_end_silently CHECK ((status = 'delivered') = (reason IS NULL))
);

-- For the delivery list's filters. Nearly all rows are `delivered`, and the primary key finds those quickly.
CREATE INDEX deliveries_by_event ON deliveries (account_id, event_id);
CREATE INDEX deliveries_by_destination ON deliveries (account_id, destination_id, id);
CREATE INDEX deliveries_by_status ON deliveries (account_id, status, id) WHERE status <> 'delivered';

CREATE VIEW all_deliveries AS
    SELECT account_id, id, event_id, destination_id, created_at, due_at, NULL::timestamptz AS finished_at,
        'pending'::text AS status, NULL::text AS reason
    FROM queue
    UNION ALL
    SELECT account_id, id, event_id, destination_id, created_at, NULL::timestamptz, finished_at, status, reason
    FROM deliveries;

CREATE TABLE attempts (
    account_id      uuid NOT NULL,
    delivery_id     uuid NOT NULL,
    started_at      timestamptz NOT NULL,
    number          integer NOT NULL,
    duration_ms     integer NOT NULL,
    response_status integer,
    trigger         text NOT NULL,
    error           text,
    response_body   bytea,
    PRIMARY KEY (account_id, delivery_id, number),
    CONSTRAINT attempts_say_what_happened CHECK (response_status IS NOT NULL OR error IS NOT NULL)
);

-- Requests that failed verification, kept so that a wrong secret loses nothing.
CREATE TABLE rejections (
    account_id  uuid NOT NULL,
    id          uuid NOT NULL,
    endpoint_id uuid NOT NULL,
    received_at timestamptz NOT NULL,
    body_bytes  integer NOT NULL,
    reason      text NOT NULL,
    detail      text NOT NULL,
    address     text,
    -- The method, the URL and all headers, which can hold credentials.
    sealed      bytea NOT NULL,
    body        bytea NOT NULL,
    PRIMARY KEY (account_id, id)
);

-- For an endpoint's list, and for its caps.
CREATE INDEX rejections_by_endpoint ON rejections (account_id, endpoint_id, id) INCLUDE (body_bytes);

-- How many rejections found their endpoint at a cap.
CREATE TABLE dropped_rejections (
    account_id  uuid NOT NULL,
    endpoint_id uuid NOT NULL,
    count       bigint NOT NULL,
    PRIMARY KEY (account_id, endpoint_id)
);

-- Long work, done a batch at a time. A batch commits with the job's cursor, so a restart repeats nothing.
CREATE TABLE jobs (
    account_id  uuid NOT NULL,
    id          uuid NOT NULL,
    kind        text NOT NULL,
    status      text NOT NULL DEFAULT 'running'
        CONSTRAINT jobs_have_a_status CHECK (status IN ('running', 'done', 'cancelled', 'failed')),
    dry_run     boolean NOT NULL,
    started_by  text,
    -- What to do. It may hold text to search for, so it goes when the job ends.
    task        bytea,
    cursor      uuid NOT NULL DEFAULT '00000000-0000-0000-0000-000000000000',
    matched     bigint NOT NULL DEFAULT 0,
    processed   bigint NOT NULL DEFAULT 0,
    undecodable bigint NOT NULL DEFAULT 0,
    created_at  timestamptz NOT NULL,
    next_step_at timestamptz NOT NULL,
    finished_at timestamptz,
    PRIMARY KEY (account_id, id),
    CONSTRAINT jobs_forget_their_task CHECK ((status = 'running') = (task IS NOT NULL))
);

-- For the runners, which give each job a turn.
CREATE INDEX jobs_by_turn ON jobs (kind, next_step_at) WHERE status = 'running';

-- A node's lease on all the lanes that name it. A node that lets it lapse starts again under a new id.
CREATE TABLE leases (
    id         uuid PRIMARY KEY,
    expires_at timestamptz NOT NULL
);

-- The right to send to one destination.
CREATE TABLE lanes (
    destination_id uuid PRIMARY KEY,
    account_id     uuid NOT NULL,
    lease_id       uuid,
    -- Raised by each claim. A write under an older term changes nothing.
    term           bigint NOT NULL DEFAULT 0,
    claimed_at     timestamptz,
    -- When the lane next needs a holder. It is in the past while it has one, in case that one dies.
    due_at         timestamptz,
    CONSTRAINT lanes_outlive_their_holder CHECK (lease_id IS NULL OR due_at IS NOT NULL)
);

-- For claiming, which so reads no idle lane.
CREATE INDEX lanes_by_due_time ON lanes (due_at) WHERE due_at IS NOT NULL;

-- How far ahead an account's lanes have booked its plan's delivery rate, on whichever nodes they run.
CREATE TABLE delivery_budgets (
    account_id   uuid PRIMARY KEY,
    spacing      interval NOT NULL,
    booked_until timestamptz NOT NULL
);

-- "Look at this lane." Ingest appends these, because updating the lane would make its writers wait for each other.
CREATE TABLE wakes (
    account_id     uuid NOT NULL,
    destination_id uuid NOT NULL,
    id             bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (account_id, destination_id, id)
) WITH (
    autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000, autovacuum_vacuum_cost_delay = 0,
    vacuum_truncate = false
);

-- Each statement that does something metered appends a row here, so usage is exact and no row is hot.
CREATE TABLE usage_deltas (
    account_id uuid NOT NULL,
    id         bigint GENERATED ALWAYS AS IDENTITY,
    day        date NOT NULL,
    events     bigint NOT NULL DEFAULT 0,
    duplicates bigint NOT NULL DEFAULT 0,
    rejections bigint NOT NULL DEFAULT 0,
    deliveries bigint NOT NULL DEFAULT 0,
    attempts   bigint NOT NULL DEFAULT 0,
    bytes      bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (account_id, id)
) WITH (vacuum_truncate = false);

-- The deltas, summed by day in UTC. Retention leaves these alone.
CREATE TABLE usage (
    account_id uuid NOT NULL,
    day        date NOT NULL,
    events     bigint NOT NULL,
    duplicates bigint NOT NULL,
    rejections bigint NOT NULL,
    deliveries bigint NOT NULL,
    attempts   bigint NOT NULL,
    bytes      bigint NOT NULL,
    PRIMARY KEY (account_id, day)
);
