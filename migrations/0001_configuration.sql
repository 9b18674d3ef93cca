-- What operators and customers configure. These tables are small and change seldom.

CREATE TABLE installation (
    only_row boolean PRIMARY KEY DEFAULT true CONSTRAINT installation_has_one_row CHECK (only_row),
    -- Signs access tokens. Opening it also proves at start that the master key is this database's.
    sealed   bytea NOT NULL
);

CREATE TABLE plans (
    name       text PRIMARY KEY,
    -- Orders the list.
    id         uuid NOT NULL UNIQUE,
    limits     jsonb NOT NULL CONSTRAINT plans_say_how_long_events_stay CHECK (limits ? 'event_retention'),
    created_at timestamptz NOT NULL
);

INSERT INTO plans VALUES
    ('starter', '00000000-0000-7000-8000-000000000001', '{"event_retention": "7d"}', now()),
    ('team', '00000000-0000-7000-8000-000000000002', '{"event_retention": "30d"}', now()),
    ('business', '00000000-0000-7000-8000-000000000003', '{"event_retention": "90d"}', now());

CREATE TABLE accounts (
    id             uuid PRIMARY KEY,
    name           text NOT NULL,
    plan           text NOT NULL CONSTRAINT accounts_have_a_plan REFERENCES plans,
    -- Has the shape of `plans.limits`, and replaces each limit that it names.
    overrides      jsonb NOT NULL DEFAULT '{}',
    -- The limits from before each shortening of a window, with its time. They hold until the grace has passed.
    former_limits  jsonb NOT NULL DEFAULT '[]',
    suspended      boolean NOT NULL DEFAULT false,
    legal_hold     boolean NOT NULL DEFAULT false,
    -- Raised by each change that ingest or delivery must see, so that both can cache the rest.
    config_version bigint NOT NULL DEFAULT 1,
    created_at     timestamptz NOT NULL,
    deleted_at     timestamptz,
    -- From then on the deletion cannot be undone. By the database's clock.
    purging_since  timestamptz,
    CONSTRAINT accounts_are_deleted_before_they_are_purged CHECK (purging_since IS NULL OR deleted_at IS NOT NULL)
);

-- For a plan's edit, which raises the version of its accounts.
CREATE INDEX accounts_by_plan ON accounts (plan, id);

CREATE TABLE api_keys (
    account_id   uuid NOT NULL REFERENCES accounts,
    id           uuid NOT NULL,
    key_hash     bytea NOT NULL UNIQUE,
    -- The first characters of the key, by which its owner can tell it from the others.
    prefix       text NOT NULL,
    name         text NOT NULL,
    role         text NOT NULL CONSTRAINT api_keys_have_a_role CHECK (role IN ('admin', 'developer', 'viewer')),
    expires_at   timestamptz,
    last_used_at timestamptz,
    created_at   timestamptz NOT NULL,
    PRIMARY KEY (account_id, id)
);

CREATE TABLE endpoints (
    account_id  uuid NOT NULL REFERENCES accounts,
    id          uuid NOT NULL,
    provider    text NOT NULL,
    dedup_scope text NOT NULL CONSTRAINT endpoints_have_a_scope CHECK (dedup_scope IN ('endpoint', 'account')),
    -- What no query needs and is no secret.
    settings    jsonb NOT NULL,
    -- The URL's tokens, the signing secrets and the verification settings.
    sealed      bytea NOT NULL,
    created_at  timestamptz NOT NULL,
    -- The row stays, because its events still name it.
    deleted_at  timestamptz,
    PRIMARY KEY (account_id, id)
);

-- An index into the sealed tokens, which alone say when each one expires.
CREATE TABLE endpoint_tokens (
    token_hash  bytea PRIMARY KEY,
    account_id  uuid NOT NULL,
    endpoint_id uuid NOT NULL,
    FOREIGN KEY (account_id, endpoint_id) REFERENCES endpoints
);

-- For rotating a URL and deleting an endpoint.
CREATE INDEX endpoint_tokens_by_endpoint ON endpoint_tokens (account_id, endpoint_id);

CREATE TABLE destinations (
    account_id          uuid NOT NULL REFERENCES accounts,
    id                  uuid NOT NULL,
    -- Null means every endpoint of the account.
    endpoint_ids        uuid[],
    -- Those that were deleted while it listened to them. Their events can still be replayed to it.
    former_endpoint_ids uuid[] NOT NULL DEFAULT '{}',
    -- Null while it runs.
    paused_reason       text,
    -- Raised whenever its owner has done something that makes a receiver that was down worth trying at once.
    revision            bigint NOT NULL DEFAULT 0,
    -- What no query needs and is no secret.
    settings            jsonb NOT NULL,
    -- The URL, whose query may hold a secret, the signing secrets, and the custom headers and credentials.
    sealed              bytea NOT NULL,
    created_at          timestamptz NOT NULL,
    -- The row stays, so that its lane can cancel what a batch in flight still adds.
    deleted_at          timestamptz,
    PRIMARY KEY (account_id, id)
);

CREATE TABLE alert_channels (
    account_id uuid NOT NULL REFERENCES accounts,
    id         uuid NOT NULL,
    settings   jsonb NOT NULL,
    -- The URL, which for Slack is the whole secret, and a webhook's signing secret.
    sealed     bytea NOT NULL,
    -- Of the latest message. A channel that fails says so here, and raises no alert.
    last_error text,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (account_id, id)
);

-- Each row commits with the change that it describes.
CREATE TABLE audit_log (
    id         uuid PRIMARY KEY,
    -- Null for what concerns no account, such as a plan.
    account_id uuid,
    at         timestamptz NOT NULL,
    actor_kind text NOT NULL,
    actor_id   text,
    actor_name text,
    address    text,
    action     text NOT NULL,
    target     text,
    before     jsonb,
    after      jsonb
);

-- For an account's own log.
CREATE INDEX audit_log_by_account ON audit_log (account_id, id);

-- The replies to requests that carried an `Idempotency-Key`.
CREATE TABLE idempotent_replies (
    -- A hash of the credential, the account, the route and the key.
    id         uuid PRIMARY KEY,
    account_id uuid,
    -- The reply may show a secret, and the hash of the request could confirm a guess at one.
    sealed     bytea NOT NULL,
    expires_at timestamptz NOT NULL
);

-- For the sweeper.
CREATE INDEX idempotent_replies_by_expiry ON idempotent_replies (expires_at);
