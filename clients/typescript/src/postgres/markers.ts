import type { ClientBase, Pool } from "pg";

import type { WebhookEvent } from "../event.js";
import type { Outcome } from "../outcome.js";
import { call } from "./call.js";
import { inTransaction } from "./transaction.js";

export type Mark = "new" | "duplicate" | "too_old";

/**
 * Runs `work` once for the event: its marker commits with whatever `work` writes on the connection it is given.
 *
 * A concurrent copy waits, then skips if this one committed and takes over if it did not. An error or a crash takes
 * the marker with it. Writes through the pool are not covered, nor are outside calls: see `Outbox`.
 */
export function markInTransaction(
  pool: Pool,
  event: WebhookEvent,
  work: (db: ClientBase) => Promise<unknown>,
): Promise<Outcome> {
  return inTransaction(pool, async (db) => {
    const marked = await mark(db, event);
    if (marked !== "new") return marked;
    await work(db);
    return "done";
  });
}

/**
 * Commits the marker and then runs `work`, for work where the marker only saves cost, such as warming a cache.
 *
 * **A crash during `work` loses it for good**: each retry is then a duplicate. An error from `work` removes the
 * marker, so that the retry runs.
 */
export async function markFirstLoseOnCrash(
  pool: Pool,
  event: WebhookEvent,
  work: () => Promise<unknown>,
): Promise<Outcome> {
  const marked = await mark(pool, event);
  if (marked !== "new") return marked;
  try {
    await work();
    return "done";
  } catch (error) {
    await unmark(pool, event).catch((cause: unknown) => {
      throw new AggregateError([error, cause], `${event.id} failed and its marker remains, so it is lost`);
    });
    throw error;
  }
}

/**
 * Deletes markers, and finished inbox and outbox rows, that are older than `keepMs`. Returns how many rows went.
 *
 * From then on an older event is `too_old`. So keep them for as long as you may want to replay.
 */
export async function prune(pool: Pool, keepMs: number): Promise<number> {
  let total = 0;
  for (;;) {
    const deleted = await call<number>(pool, "webhook_prune($1 * interval '1 ms')::integer", [keepMs]);
    if (!deleted) return total;
    total += deleted;
  }
}

function mark(db: Pool | ClientBase, { account, provider, id, occurredAt }: WebhookEvent): Promise<Mark> {
  return call(db, "webhook_mark($1, $2, $3, $4)", [account, provider, id, occurredAt]);
}

async function unmark(pool: Pool, { account, provider, id }: WebhookEvent): Promise<void> {
  const sql = "DELETE FROM webhook_markers WHERE (account, provider, event_id) = ($1, $2, $3)";
  await pool.query(sql, [account, provider, id]);
}
