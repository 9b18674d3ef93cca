/**
 * Guards against what a marker cannot see. Call them on the handler's connection: each holds a row lock until that
 * transaction ends, and is undone with it.
 */

import type { ClientBase } from "pg";

import type { WebhookEvent } from "../event.js";

/**
 * Whether this is the account's first event with a natural key such as `payment:pay_123`. It catches one payment that
 * arrives under two event ids. Keys are never pruned.
 */
export async function isFirst(db: ClientBase, event: WebhookEvent, key: string): Promise<boolean> {
  const { rowCount } = await db.query(
    "INSERT INTO webhook_natural_keys (account, key, event_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
    [event.account, key, event.id],
  );
  return rowCount === 1;
}

/**
 * Whether no higher version of the resource has been seen. An equal one passes, because a version is often a time in
 * whole seconds, which two changes can share.
 */
export async function isLatest(
  db: ClientBase,
  event: WebhookEvent,
  resource: string,
  version: number | bigint,
): Promise<boolean> {
  const { rowCount } = await db.query(
    `INSERT INTO webhook_versions AS seen (account, resource, version) VALUES ($1, $2, $3)
     ON CONFLICT (account, resource) DO UPDATE SET version = $3 WHERE seen.version <= $3`,
    [event.account, resource, version],
  );
  return rowCount === 1;
}
