-- Reads one round for each of several lanes. The parameters are named at the end.
-- `= ANY (ARRAY[…])` and `OFFSET 0` make the planner look each row up by its whole key. For a queue that it last saw
-- drained, it would otherwise read all of the account's rows first.
WITH lane AS MATERIALIZED (
    -- A crash that undoes this statement does no harm, so its commit need not wait for the disk.
    SELECT round.*, set_config('synchronous_commit', 'off', true)
    FROM unnest($1::uuid[], $2::uuid[], $3::bigint[], $4::timestamptz[], $5::bigint[], $6::bigint[], $7::bigint[])
        WITH ORDINALITY AS round (account_id, destination_id, term, since, firsts, retries, replays, position)
    WHERE term = (SELECT term FROM lanes WHERE account_id = round.account_id AND destination_id = round.destination_id)
), seen AS (
    DELETE FROM wakes USING (
        SELECT wake.* FROM lane, LATERAL (
            SELECT account_id, destination_id, id FROM wakes
            WHERE account_id = lane.account_id AND destination_id = lane.destination_id AND on_shard(account_id, $8)
            LIMIT 5000 FOR UPDATE SKIP LOCKED
        ) AS wake
        OFFSET 0
    ) AS locked
    WHERE wakes.account_id = ANY (ARRAY[locked.account_id]) AND wakes.destination_id = locked.destination_id
        AND wakes.id = locked.id AND on_shard(wakes.account_id, $8)
), configured AS MATERIALIZED (
    SELECT position, account_id, destination_id, (SELECT config_version FROM accounts WHERE id = account_id) FROM lane
), due AS (
    SELECT position, row.*, CASE WHEN order_key IS NOT NULL THEN (
        SELECT nullif(id, row.id) FROM queue
        WHERE account_id = row.account_id AND destination_id = row.destination_id AND order_key = row.order_key
            AND on_shard(account_id, $8)
        ORDER BY sequence LIMIT 1
    ) END AS blocked_by
    FROM lane, LATERAL (VALUES ('first', firsts), ('retry', retries), ('replay', replays)) AS share (kind, rows),
    LATERAL (
        SELECT * FROM queue
        WHERE account_id = lane.account_id AND destination_id = lane.destination_id AND trigger = kind
            AND due_at BETWEEN coalesce(since, '-infinity') AND $9 AND id NOT IN (SELECT unnest($10::uuid[]))
            AND on_shard(account_id, $8)
        ORDER BY due_at LIMIT share.rows
    ) AS row
), parked AS (
    -- The lock makes whoever ends the head wait, and so find this row parked. See `unpark_next`.
    UPDATE queue SET due_at = NULL FROM (
        SELECT account_id, id FROM due WHERE blocked_by IS NOT NULL AND (
            SELECT true FROM queue WHERE account_id = due.account_id AND id = blocked_by AND on_shard(account_id, $8)
            FOR KEY SHARE SKIP LOCKED
        ) AND (
            SELECT generation = due.generation FROM queue
            WHERE account_id = due.account_id AND id = due.id AND on_shard(account_id, $8) FOR NO KEY UPDATE SKIP LOCKED
        )
        OFFSET 0
    ) AS blocked
    WHERE queue.account_id = ANY (ARRAY[blocked.account_id]) AND queue.id = blocked.id AND on_shard(queue.account_id, $8)
)
SELECT position AS "position!", config_version, (
        SELECT min(next.due_at) FROM unnest(ARRAY['first', 'retry', 'replay']) AS kind, LATERAL (
            SELECT due_at FROM queue
            WHERE account_id = configured.account_id AND destination_id = configured.destination_id
                AND trigger = kind AND due_at > $9 AND on_shard(account_id, $8)
            ORDER BY due_at LIMIT 1
        ) AS next
    ) AS next_due_at, NULL::uuid AS blocked_by, NULL::uuid AS id,
    NULL::uuid AS event_id, NULL::uuid AS webhook_id, NULL::text AS "trigger: Trigger", NULL::timestamptz AS due_at,
    NULL::timestamptz AS scheduled_at, NULL::timestamptz AS leased_at, NULL::integer AS body_bytes,
    NULL::integer AS retries_used,
    NULL::integer AS generation, NULL::uuid AS order_key, NULL::integer AS attempts_made, NULL::boolean AS is_superseded
FROM configured
UNION ALL
SELECT position, NULL, NULL, blocked_by, id, event_id, webhook_id, trigger, due_at, scheduled_at, leased_at,
    body_bytes, retries_used, generation, order_key,
    CASE WHEN trigger = 'retry' THEN (
        SELECT max(number) FROM attempts
        WHERE account_id = due.account_id AND delivery_id = due.id AND on_shard(account_id, $8)
    ) END,
    CASE WHEN version IS NOT NULL THEN version < (
        SELECT version FROM order_marks
        WHERE account_id = due.account_id AND destination_id = due.destination_id AND order_key = due.order_key
            AND on_shard(account_id, $8)
    ) END OR CASE WHEN debounced_until IS NOT NULL THEN (
        SELECT created_at < due.debounced_until AND (version < due.version) IS NOT TRUE FROM queue
        WHERE account_id = due.account_id AND destination_id = due.destination_id AND order_key = due.order_key
            AND sequence > due.sequence AND on_shard(account_id, $8)
        ORDER BY sequence LIMIT 1
    ) END
FROM due
-- $1 account_id, $2 destination_id, $3 term, $4 since, $5 firsts, $6 retries, $7 replays, $8 sole_account, $9 now,
-- $10 known_ids.
