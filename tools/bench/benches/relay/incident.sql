-- Adds a million events, one a second into the past, each with a delivery and no body. Every other one is the first account's,
-- and the rest go round all accounts. One in 97 has failed with a 500, so every account has failures.
CREATE TEMPORARY TABLE made AS
SELECT account_id, destination_id, at, n % 97 = 0 AS has_failed,
    (lpad(to_hex((extract(epoch FROM at) * 1000)::bigint), 12, '0') || '70008' || left(md5(n::text), 15))::uuid AS id
FROM generate_series(1000000, 1, -1) AS n
JOIN (SELECT account_id, id AS destination_id, row_number() OVER (ORDER BY account_id) - 1 AS place FROM destinations) AS lane
    ON place = CASE WHEN n % 2 = 0 THEN 0 ELSE n / 2 % 1000 END,
LATERAL (SELECT now() - interval '1 hour' - n * interval '1 second' AS at) AS time;

INSERT INTO events (account_id, id, endpoint_id, received_at, provider, event_type, method, query, headers, body)
SELECT account_id, id, destination_id, at, 'github', 'push', 'POST', '', '', '' FROM made ORDER BY at;

INSERT INTO deliveries (account_id, id, event_id, destination_id, created_at, finished_at, status, reason, attempted_at,
    duration_ms, response_status, sealed_reply)
SELECT account_id, id, id, destination_id, at, at, 'delivered', NULL, at, 1, 200, (SELECT sealed_reply FROM deliveries LIMIT 1)
FROM made WHERE NOT has_failed ORDER BY at;

INSERT INTO deliveries (account_id, id, event_id, destination_id, created_at, finished_at, status, reason)
SELECT account_id, id, id, destination_id, at, at, 'failed', 'retries_exhausted' FROM made WHERE has_failed;

INSERT INTO attempts (account_id, delivery_id, started_at, number, duration_ms, response_status, trigger)
SELECT account_id, id, at, number, 1, 500, 'retry' FROM made, generate_series(1, 3) AS number WHERE has_failed;

-- Each account has a year of usage and 20 alerts, of which one is open.
INSERT INTO usage (account_id, day, events, duplicates, rejections, deliveries, attempts, bytes)
SELECT id, current_date - days, 100, 1, 1, 100, 100, 100000 FROM generate_series(365, 1, -1) AS days, accounts;

INSERT INTO alerts (account_id, id, kind, subject, count, raised_at, updated_at, resolved_at, announced)
SELECT account_id, gen_random_uuid(), 'destination_down', id, 1, now(), now(), CASE WHEN n > 1 THEN now() END,
    CASE WHEN n > 1 THEN 'resolved' ELSE 'raised' END
FROM destinations, generate_series(1, 20) AS n;
