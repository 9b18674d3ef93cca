-- The user who made the key, or who made the key that made it. The key is revoked when they leave the account.
ALTER TABLE api_keys ADD COLUMN created_by uuid;

-- The audit log knows who made the keys that exist.
WITH RECURSIVE creations AS MATERIALIZED (
    SELECT actor_id, target FROM audit_log WHERE action = 'api_key.created'
), makers AS (
    SELECT target, actor_id AS maker FROM creations WHERE starts_with(actor_id, 'usr_')
    UNION
    SELECT creations.target, maker FROM creations JOIN makers ON creations.actor_id = makers.target
)
UPDATE api_keys SET created_by = substr(maker, 5)::uuid FROM makers WHERE id = substr(target, 5)::uuid;

-- Someone who has become an operator keeps no spare invitation.
DELETE FROM links WHERE purpose = 'operator' AND EXISTS (
    SELECT FROM audit_log WHERE action = 'user.made_operator' AND actor_name = links.email AND audit_log.id > links.id
);

-- False for news of a failing channel, so that channels cannot keep telling each other of their failures.
ALTER TABLE alert_messages ADD COLUMN raises_alert boolean NOT NULL DEFAULT true;

-- A muted alert is now sent when its outage ends, which must not bring up those that are long over.
UPDATE alerts SET announced = 'resolved' WHERE announced = 'muted' AND resolved_at IS NOT NULL;

-- For the announcer, which looks whether their outages have ended.
CREATE INDEX alerts_that_are_muted ON alerts (account_id, id) WHERE announced = 'muted';
