-- What grows with traffic. `account_id` leads every key, so that a query reads one account and a table can be
-- spread over machines by it. There are no foreign keys: each would cost a lookup and a row lock for every event.
--
-- Some indexes have a predicate that is always true. It keeps the planner from using them for a lookup by id,
-- which it would do when it last saw the table empty, and then read all of an account's rows for each lookup.

-- Once the tables are spread, a statement goes to one machine if each of its scans names the same account, and only then
-- may it lock rows. This names the account of a batch that has but one, and is true for any other batch.
CREATE FUNCTION on_shard(account_id uuid, sole_account uuid) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS 'SELECT sole_account IS NULL OR account_id = sole_account';

-- A row for each account, which lies where its traffic does. A statement that looks something up in many accounts starts
-- here, so that each machine can do the lookups for its own.
CREATE TABLE anchors (account_id uuid PRIMARY KEY);

CREATE FUNCTION anchor_account() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO anchors VALUES (NEW.id) ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;

CREATE TRIGGER anchor_account AFTER INSERT ON accounts FOR EACH ROW EXECUTE FUNCTION anchor_account();

CREATE TABLE events (
    account_id        uuid NOT NULL,
    id                uuid NOT NULL,
    endpoint_id       uuid NOT NULL,
    received_at       timestamptz NOT NULL,
    -- From then on the query, the headers and the body are empty.
    erased_at         timestamptz,
    -- Set when `body` is an LZ4 block, to the size of what it holds.
    unpacked_bytes    integer,
    provider          text NOT NULL,
    -- Everything from here on is a stranger's, and so is bytes.
    event_type        bytea,
    provider_event_id bytea,
    method            bytea NOT NULL,
    query             bytea NOT NULL,
    headers           bytea NOT NULL,
    body              bytea NOT NULL,
    PRIMARY KEY (account_id, id)
) WITH (toast_tuple_target = 8160);

-- A body that fits in a page stays in its row, which saves a second insert and its index entry.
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

-- For the sweeper: an event's id tells its age.
CREATE INDEX dedup_keys_by_age ON dedup_keys (account_id, event_id) WHERE event_id IS NOT NULL;

CREATE TABLE sweeps (
    account_id       uuid PRIMARY KEY,
    -- The arrival of the newest key that is gone. A longer window does not bring keys back, so this is remembered.
    keys_swept_until timestamptz NOT NULL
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
    -- Null while it is parked behind an earlier row with its order key.
    due_at         timestamptz,
    -- Set while a puller has it. `due_at` is then the deadline.
    leased_at      timestamptz,
    -- Stands in for the event's id in a replay that asked for a new one.
    webhook_id     uuid,
    order_key      uuid,
    sequence       bigint,
    version        numeric,
    -- Lets a node reserve memory before it loads the body.
    body_bytes     integer NOT NULL,
    retries_used   integer NOT NULL DEFAULT 0,
    -- Raised by a manual retry, so that the outcome of an attempt from before it does not undo it.
    generation     integer NOT NULL DEFAULT 0,
    trigger        text NOT NULL DEFAULT 'first'
        CONSTRAINT queue_knows_its_trigger CHECK (trigger IN ('first', 'retry', 'replay')),
    PRIMARY KEY (account_id, id),
    CONSTRAINT queue_parks_only_ordered_rows CHECK (due_at IS NOT NULL OR order_key IS NOT NULL)
) WITH (
    -- Rows live for milliseconds, so vacuum goes by the count of dead ones and is not throttled. Truncating the
    -- file would lock out ingest.
    autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 20000, autovacuum_vacuum_cost_delay = 0,
    vacuum_truncate = false
);

-- For a lane's rounds, and for an event's deliveries.
CREATE INDEX queue_by_lane ON queue (account_id, destination_id, trigger, due_at) WHERE destination_id IS NOT NULL;
CREATE INDEX queue_by_event ON queue (account_id, event_id) WHERE event_id IS NOT NULL;

-- Not cached, so that an event that was acknowledged before another began has the lower number on any connection.
CREATE SEQUENCE queue_order CACHE 1;

-- For finding the head of a key.
CREATE INDEX queue_by_order ON queue (account_id, destination_id, order_key, sequence) WHERE order_key IS NOT NULL;

-- However an ordered row leaves the queue, the next with its key must become due. A row is parked only under a lock
-- on the one ahead of it, and this runs after the delete with a snapshot of its own, so it misses none.
-- The table is named at run time, because a shard of it has a name of its own.
CREATE FUNCTION unpark_next() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    head record;
BEGIN
    EXECUTE format('SELECT id, due_at FROM %I.%I WHERE account_id = $1 AND destination_id = $2 AND order_key = $3
        ORDER BY sequence LIMIT 1 FOR NO KEY UPDATE', TG_TABLE_SCHEMA, TG_TABLE_NAME)
    INTO head USING OLD.account_id, OLD.destination_id, OLD.order_key;
    IF head.id IS NOT NULL AND head.due_at IS NULL THEN
        EXECUTE format('UPDATE %I.%I SET due_at = created_at WHERE account_id = $1 AND id = $2', TG_TABLE_SCHEMA, TG_TABLE_NAME)
        USING OLD.account_id, head.id;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER unpark_next AFTER DELETE ON queue FOR EACH ROW WHEN (OLD.order_key IS NOT NULL)
    EXECUTE FUNCTION unpark_next();

-- The newest version that has been delivered for each order key. It goes with its event.
CREATE TABLE order_marks (
    account_id     uuid NOT NULL,
    destination_id uuid NOT NULL,
    order_key      uuid NOT NULL,
    event_id       uuid NOT NULL,
    version        numeric NOT NULL,
    PRIMARY KEY (account_id, destination_id, order_key)
);

-- For the sweeper.
CREATE INDEX order_marks_by_age ON order_marks (account_id, event_id) WHERE event_id IS NOT NULL;

-- The deliveries that have ended.
CREATE TABLE deliveries (
    account_id     uuid NOT NULL,
    id             uuid NOT NULL,
    event_id       uuid NOT NULL,
    destination_id uuid NOT NULL,
    created_at     timestamptz NOT NULL,
    finished_at    timestamptz NOT NULL,
    webhook_id     uuid,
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
    SELECT account_id, id, event_id, destination_id, webhook_id, created_at, due_at, NULL::timestamptz AS finished_at,
        'pending'::text AS status, NULL::text AS reason
    FROM queue
    UNION ALL
    SELECT account_id, id, event_id, destination_id, webhook_id, created_at, NULL::timestamptz, finished_at, status, reason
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
    PRIMARY KEY (account_id, delivery_id, number)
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

CREATE TABLE rejection_counts (
    account_id  uuid NOT NULL,
    endpoint_id uuid NOT NULL,
    -- How many found the endpoint at a cap.
    dropped     bigint NOT NULL,
    -- How many have come with no long gap between them, and when the last did.
    run         bigint NOT NULL,
    last_at     timestamptz NOT NULL,
    PRIMARY KEY (account_id, endpoint_id)
);

CREATE TABLE alerts (
    account_id  uuid NOT NULL,
    id          uuid NOT NULL,
    kind        text NOT NULL,
    -- The destination, the endpoint or the account that it is about.
    subject     uuid NOT NULL,
    count       bigint NOT NULL,
    raised_at   timestamptz NOT NULL,
    updated_at  timestamptz NOT NULL,
    resolved_at timestamptz,
    -- What the account's channels have been told. `muted` is for one that an outage's own alert stands for.
    announced   text NOT NULL DEFAULT 'nothing'
        CONSTRAINT alerts_know_what_was_told CHECK (announced IN ('nothing', 'raised', 'resolved', 'muted')),
    PRIMARY KEY (account_id, id)
);

-- This is the grouping: while an alert is open, more of the same only adds to its count.
CREATE UNIQUE INDEX alerts_that_are_open ON alerts (account_id, kind, subject) WHERE resolved_at IS NULL;

-- For the announcer.
CREATE INDEX alerts_to_announce ON alerts (account_id, id)
    WHERE announced = 'nothing' OR (announced = 'raised' AND resolved_at IS NOT NULL);

-- What is still to be posted to a channel.
CREATE TABLE alert_messages (
    account_id uuid NOT NULL,
    id         uuid NOT NULL,
    channel_id uuid NOT NULL,
    body       text NOT NULL,
    attempts   integer NOT NULL DEFAULT 0,
    due_at     timestamptz NOT NULL,
    PRIMARY KEY (account_id, id)
);

-- Long work, done a batch at a time. A batch commits with the job's cursor, so a restart repeats nothing.
CREATE TABLE jobs (
    account_id   uuid NOT NULL,
    id           uuid NOT NULL,
    kind         text NOT NULL,
    status       text NOT NULL DEFAULT 'running'
        CONSTRAINT jobs_have_a_status CHECK (status IN ('running', 'done', 'cancelled', 'failed')),
    dry_run      boolean NOT NULL,
    started_by   text,
    -- What to do. It may hold text to search for, so it goes when the job ends.
    task         bytea,
    cursor       uuid NOT NULL DEFAULT '00000000-0000-0000-0000-000000000000',
    matched      bigint NOT NULL DEFAULT 0,
    processed    bigint NOT NULL DEFAULT 0,
    rejections   bigint NOT NULL DEFAULT 0,
    undecodable  bigint NOT NULL DEFAULT 0,
    created_at   timestamptz NOT NULL,
    next_step_at timestamptz NOT NULL,
    finished_at  timestamptz,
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
    -- The breaker and the pacing, which one holder leaves to the next.
    memory         jsonb,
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
    at         timestamptz NOT NULL DEFAULT now(),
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

-- The deltas, summed twice: by minute for the last hour's chart, and by hour for the longer ones.
CREATE TABLE traffic (
    account_id uuid NOT NULL,
    grain      text NOT NULL CONSTRAINT traffic_knows_its_grain CHECK (grain IN ('minute', 'hour')),
    at         timestamptz NOT NULL,
    events     bigint NOT NULL,
    duplicates bigint NOT NULL,
    rejections bigint NOT NULL,
    deliveries bigint NOT NULL,
    PRIMARY KEY (account_id, grain, at)
);

-- Each running node reports here. Nothing but the overview depends on it.
CREATE TABLE nodes (
    id         uuid PRIMARY KEY,
    address    text NOT NULL,
    roles      text[] NOT NULL,
    version    text NOT NULL,
    started_at timestamptz NOT NULL DEFAULT now(),
    seen_at    timestamptz NOT NULL DEFAULT now()
);

-- History leaves as fast as it comes, and its room is used again only after a vacuum. The default budget, which all of
-- autovacuum's workers share, clears about half of what two cores can store.
ALTER TABLE events SET (autovacuum_vacuum_cost_limit = 10000, toast.autovacuum_vacuum_cost_limit = 10000);
ALTER TABLE dedup_keys SET (autovacuum_vacuum_cost_limit = 10000);
ALTER TABLE deliveries SET (autovacuum_vacuum_cost_limit = 10000);
ALTER TABLE attempts SET (autovacuum_vacuum_cost_limit = 10000);

-- ANALYZE runs often on tables that turn over, and sorts a sample of every column. So it gets a small sample, and only of
-- the columns that an index has. That also keeps copies of bodies and replies out of the statistics.
DO $$
DECLARE
    it record;
BEGIN
    FOR it IN
        SELECT attrelid::regclass AS relation, attname,
            EXISTS (SELECT FROM pg_index WHERE indrelid = attrelid AND attnum = ANY (indkey)) AS is_indexed
        FROM pg_attribute WHERE attnum > 0
            AND attrelid = ANY ('{events,dedup_keys,duplicates,queue,deliveries,attempts,rejections,wakes,usage_deltas}'::regclass[])
    LOOP
        EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS %s', it.relation, it.attname, 10 * it.is_indexed::integer);
    END LOOP;
END $$;
