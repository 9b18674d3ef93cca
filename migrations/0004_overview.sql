-- What the console's charts and the operator's overview read.

ALTER TABLE usage_deltas ADD at timestamptz NOT NULL DEFAULT now();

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
