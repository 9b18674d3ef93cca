-- Records a batch of outcomes, and returns the deliveries that it moved on but did not deliver. The parameters are named
-- at the end.
-- `= ANY (ARRAY[…])` and `IS TRUE` make the planner look each row up by its whole key. For a queue that it last saw
-- drained, it would otherwise read all of the account's rows first.
WITH held AS (
    SELECT destination_id, term FROM lanes
    WHERE destination_id = ANY ($1) AND (account_id = ANY (SELECT unnest($2::uuid[]))) IS TRUE FOR SHARE
), outcome AS (
    SELECT * FROM unnest($2::uuid[], $1::uuid[], $3::bigint[], $4::uuid[], $5::integer[], $6::text[], $7::text[],
        $8::timestamptz[], $9::integer[], $10::integer[], $11::text[], $12::timestamptz[], $13::integer[],
        $14::integer[], $15::text[], $16::bytea[], $18::text[], $17::bytea[], $21::boolean[])
        AS outcome (account_id, destination_id, term, id, generation, status, reason, due_at, retries_used,
            number, trigger, started_at, duration_ms, response_status, error, response_body,
            error_detail, sealed_reply, is_folded)
    WHERE ((destination_id, term) IN (SELECT * FROM held)) IS TRUE
), postponed AS (
    UPDATE queue SET trigger = 'retry', due_at = outcome.due_at, leased_at = NULL, scheduled_at = NULL,
        retries_used = coalesce(outcome.retries_used, queue.retries_used), is_held = nullif(outcome.due_at IS NULL, false)
    FROM outcome
    WHERE queue.account_id = ANY (ARRAY[outcome.account_id]) AND queue.id = outcome.id AND on_shard(queue.account_id, $19)
        AND queue.generation = outcome.generation AND status = 'pending'
    RETURNING queue.id
), ended AS (
    DELETE FROM queue USING outcome
    WHERE queue.account_id = ANY (ARRAY[outcome.account_id]) AND queue.id = outcome.id AND on_shard(queue.account_id, $19)
        AND queue.generation = outcome.generation AND status <> 'pending'
    RETURNING queue.account_id, queue.id, event_id, queue.destination_id, webhook_id, created_at, queue.generation, order_key,
        version, status, reason, is_folded, started_at, duration_ms, response_status, sealed_reply
), filed AS (
    INSERT INTO deliveries (account_id, id, event_id, destination_id, webhook_id, created_at, generation, status,
        reason, finished_at, attempted_at, duration_ms, response_status, sealed_reply)
    SELECT account_id, id, event_id, destination_id, webhook_id, created_at, generation, status, reason, $20,
        CASE WHEN is_folded THEN started_at END, CASE WHEN is_folded THEN duration_ms END,
        CASE WHEN is_folded THEN response_status END, CASE WHEN is_folded THEN sealed_reply END
    FROM ended
), marked AS (
    INSERT INTO order_marks AS mark (account_id, destination_id, order_key, event_id, version)
    SELECT DISTINCT ON (destination_id, order_key) account_id, destination_id, order_key, event_id, version
    FROM ended WHERE status = 'delivered' AND version IS NOT NULL
    ON CONFLICT (account_id, destination_id, order_key) DO UPDATE
    SET event_id = excluded.event_id, version = excluded.version WHERE excluded.version >= mark.version
), attempted AS (
    -- A delivery that was cancelled in flight may have been erased or swept. Its attempt is kept only while
    -- the delivery is, and without the reply.
    INSERT INTO attempts (account_id, delivery_id, number, trigger, started_at, duration_ms, response_status,
        error, error_detail, response_body, sealed_reply)
    SELECT account_id, id, number, trigger, started_at, duration_ms, response_status, error, error_detail,
        CASE WHEN was_pending THEN response_body END, CASE WHEN was_pending THEN sealed_reply END
    FROM (
        SELECT *, id IN (SELECT id FROM ended UNION ALL SELECT id FROM postponed) OR (
            SELECT generation <> outcome.generation FROM queue
            WHERE account_id = outcome.account_id AND id = outcome.id AND on_shard(account_id, $19)
        ) AS was_pending
        FROM outcome WHERE number IS NOT NULL AND (is_folded AND id IN (SELECT id FROM ended)) IS NOT TRUE OFFSET 0
    ) AS attempt
    WHERE was_pending IS NOT NULL OR (
        -- If this statement is being repeated, the delivery's row may hold the attempt already.
        SELECT attempted_at IS NULL OR number > 1 FROM deliveries
        WHERE account_id = attempt.account_id AND id = attempt.id AND on_shard(account_id, $19)
        FOR KEY SHARE
    )
    ON CONFLICT DO NOTHING
    RETURNING account_id, started_at
), metered AS (
    INSERT INTO usage_deltas (account_id, day, attempts)
    SELECT account_id, (started_at AT TIME ZONE 'UTC')::date, count(*)
    FROM (SELECT * FROM attempted UNION ALL SELECT account_id, started_at FROM ended WHERE is_folded) AS made GROUP BY 1, 2
)
SELECT id AS "id!" FROM ended WHERE status <> 'delivered' UNION ALL SELECT id FROM postponed
-- $1 destination_id, $2 account_id, $3 term, $4 id, $5 generation, $6 status, $7 reason, $8 due_at, $9 retries_used,
-- $10 number, $11 trigger, $12 started_at, $13 duration_ms, $14 response_status, $15 error, $16 response_body,
-- $17 sealed_reply, $18 error_detail, $19 sole_account, $20 now, $21 is_folded.
