-- Every column that is added here is nullable or has a constant default, and no table of traffic gains an index.

-- The deliveries that a replay or a retry has made or brought forward. A row goes with its event.
CREATE TABLE job_deliveries (
    account_id  uuid NOT NULL,
    job_id      uuid NOT NULL,
    delivery_id uuid NOT NULL,
    event_id    uuid NOT NULL,
    -- The new id that a replay gave it. The delivery itself holds only its latest.
    webhook_id  uuid,
    PRIMARY KEY (account_id, job_id, delivery_id)
);

-- For a job's events in their order, and for the sweeper.
CREATE INDEX job_deliveries_by_event ON job_deliveries (account_id, event_id) INCLUDE (job_id) WHERE event_id IS NOT NULL;
CREATE INDEX job_deliveries_by_webhook_id ON job_deliveries (account_id, webhook_id) WHERE webhook_id IS NOT NULL;

ALTER TABLE jobs
    -- What it was asked to do, as it is shown. Unlike `task`, this stays when the job ends.
    ADD selection       jsonb,
    ADD reference       text,
    ADD started_by_name text,
    -- The same in all the jobs that an operator started together, one in each account.
    ADD group_id        uuid,
    -- Lets an erasure be applied again. It is sealed, and holds hashes in place of texts.
    ADD receipt         text,
    ADD examined        bigint NOT NULL DEFAULT 0,
    ADD sample          uuid[] NOT NULL DEFAULT '{}';

CREATE INDEX jobs_by_group ON jobs (group_id, id) WHERE group_id IS NOT NULL;
CREATE INDEX jobs_with_receipts ON jobs (id) WHERE receipt IS NOT NULL;

-- What the operator's own systems know an account by.
ALTER TABLE accounts ADD external_id text CONSTRAINT accounts_differ_in_external_id UNIQUE, ADD metadata jsonb NOT NULL DEFAULT '{}';

-- Each move to another plan. Like usage, it outlasts its account.
CREATE TABLE plan_changes (
    account_id     uuid NOT NULL,
    at             timestamptz NOT NULL,
    former_plan    text NOT NULL,
    -- What the account had used that day before it moved, since usage is kept only by the day.
    usage_that_day jsonb,
    PRIMARY KEY (account_id, at)
);

-- The audit log knows of the earlier moves. The whole day of each counts under its new plan.
INSERT INTO plan_changes (account_id, at, former_plan)
SELECT account_id, at, before ->> 'plan' FROM audit_log WHERE action = 'account.updated' AND before ? 'plan' AND account_id IS NOT NULL
ON CONFLICT DO NOTHING;

-- What the last bill of an account still needs.
CREATE TABLE purged_accounts (
    id          uuid PRIMARY KEY,
    name        text NOT NULL,
    external_id text,
    plan        text NOT NULL,
    deleted_at  timestamptz NOT NULL
);

-- When a request last came with only the secret, or by the URL, that a rotation has replaced.
ALTER TABLE endpoints ADD old_secret_used_at timestamptz, ADD old_url_used_at timestamptz;

-- What became of a link's email. Null if it was not mailed.
ALTER TABLE links ADD mail text CONSTRAINT links_know_their_mail CHECK (mail IN ('sending', 'sent', 'failed')), ADD mail_error text;

-- The target's name at the time, since the target may be deleted.
ALTER TABLE audit_log ADD target_name text;

-- How many of `deliveries` were made by replays.
ALTER TABLE usage_deltas ADD replays bigint NOT NULL DEFAULT 0;
ALTER TABLE usage_deltas ALTER replays SET STATISTICS 0;
ALTER TABLE usage ADD replays bigint NOT NULL DEFAULT 0;

-- For the operators' list, which runs across accounts.
CREATE INDEX alerts_by_age ON alerts (id);

-- What people call something of an account's. With no account, it names any user.
CREATE FUNCTION name_of(account uuid, thing uuid) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT coalesce(
        (SELECT settings ->> 'name' FROM destinations WHERE account_id = account AND id = thing),
        (SELECT settings ->> 'name' FROM endpoints WHERE account_id = account AND id = thing),
        (SELECT settings ->> 'name' FROM alert_channels WHERE account_id = account AND id = thing),
        (SELECT name FROM api_keys WHERE account_id = account AND id = thing),
        (SELECT name FROM accounts WHERE id = account AND id = thing),
        (SELECT email FROM users WHERE id = thing
            AND (account IS NULL OR EXISTS (SELECT FROM members WHERE account_id = account AND user_id = thing)))
    )
$$;
