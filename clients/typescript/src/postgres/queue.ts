/**
 * The protocol that the inbox and the outbox share.
 *
 * A worker leases the row that has been due longest, and commits that before it starts. So a crash still counts as a
 * try, and the row is due again when the lease ends. Every later write names the lease's term, and changes nothing if
 * another worker has leased the row since.
 */

import { setTimeout as sleep } from "node:timers/promises";

import type { ClientBase, Pool } from "pg";

import type { Logger } from "../logger.js";
import { withDefaults } from "../options.js";

const NEVER_FINISHED = "the last try never finished: its worker died or outlasted the lease";

/** How an inbox's or an outbox's worker goes about it. */
export interface WorkerOptions {
  /** The waits between tries, so n waits make n + 1 tries. */
  waitsMs: readonly number[];
  /** How long after a crash a row is tried again. An outbox gives up on a send that takes this long. */
  leaseMs: number;
  /** How long an idle worker waits before it looks again. */
  pollMs: number;
  /** Called when a row has run out of tries. Alert someone here. */
  onFailed: (failure: Failure) => unknown;
  logger: Logger;
}

const DEFAULTS: WorkerOptions = {
  waitsMs: [5, 60, 300, 1800, 7200, 18_000, 36_000].map((seconds) => seconds * 1000),
  leaseMs: 60_000,
  pollMs: 500,
  onFailed: () => undefined,
  logger: console,
};

/** A row that stays `failed` until it is replayed. */
export interface Failure {
  /** The row's id, which `replay` takes. */
  id: string;
  account: string;
  eventId: string;
  lastError: string;
}

/** A leased row. */
export interface Lease {
  id: string;
  term: number;
  tries: number;
  account: string;
  event_id: string;
  seconds_queued: number;
}

export class Queue<Row extends Lease> {
  readonly options: WorkerOptions;

  constructor(
    private readonly table: "webhook_inbox" | "webhook_outbox",
    readonly pool: Pool,
    options: Partial<WorkerOptions>,
  ) {
    this.options = withDefaults(DEFAULTS, options);
  }

  async lease(): Promise<Row | undefined> {
    for (;;) {
      const { rows } = await this.pool.query<Row>(
        `UPDATE ${this.table}
         SET status = 'pending', tries = tries + 1, term = term + 1, due_at = now() + $1 * interval '1 ms'
         WHERE id = (SELECT id FROM ${this.table} WHERE due_at <= now() ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
         RETURNING *, date_part('epoch', now() - queued_at) AS seconds_queued`,
        [this.options.leaseMs],
      );
      const [lease] = rows;
      if (!lease || lease.tries <= this.options.waitsMs.length + 1) return lease;
      await this.fail(lease, NEVER_FINISHED);
    }
  }

  /** Whether the lease was still held. */
  finish(lease: Lease, db: Pool | ClientBase = this.pool): Promise<boolean> {
    return this.update(lease, "status = 'done', due_at = NULL", [], db);
  }

  async retryOrFail(lease: Lease, error: unknown): Promise<void> {
    // An error may quote a body, and PostgreSQL's text cannot hold NUL.
    const lastError = (error instanceof Error ? error.message : String(error)).replaceAll("\0", "\ufffd");
    const waitMs = this.options.waitsMs[lease.tries - 1];
    if (waitMs === undefined) return this.fail(lease, lastError);
    await this.update(lease, "last_error = $3, due_at = now() + $4 * interval '1 ms'", [lastError, waitMs]);
  }

  async fail(lease: Lease, lastError: string): Promise<void> {
    if (!(await this.update(lease, "status = 'failed', due_at = NULL, last_error = $3", [lastError]))) return;
    this.options.logger.error(`gave up on row ${lease.id} of ${this.table}, for ${lease.event_id}`);
    await this.options.onFailed({ id: lease.id, account: lease.account, eventId: lease.event_id, lastError });
  }

  async replay(id: string): Promise<boolean> {
    const { rowCount } = await this.pool.query(
      `UPDATE ${this.table} SET status = 'pending', tries = 0, queued_at = now(), due_at = now()
       WHERE id = $1 AND status = 'failed'`,
      [id],
    );
    return rowCount === 1;
  }

  /** Repeats `round` until `signal` aborts, and rests only when there was no work. */
  async run(round: () => Promise<boolean>, signal?: AbortSignal): Promise<void> {
    while (!signal?.aborted) {
      const hadWork = await round().catch((error: unknown) => {
        this.options.logger.error(`a round of the worker on ${this.table} failed`, error);
        return false;
      });
      // The sleep rejects only when it is aborted, which the loop's condition sees.
      if (!hadWork) await sleep(this.options.pollMs, undefined, { signal }).catch(() => undefined);
    }
  }

  /** Changes the row only while the lease is held. Parameters in `changes` start at `$3`. */
  async update(lease: Lease, changes: string, values: unknown[], db: Pool | ClientBase = this.pool): Promise<boolean> {
    const sql = `UPDATE ${this.table} SET ${changes} WHERE id = $1 AND term = $2 AND status = 'pending'`;
    return (await db.query(sql, [lease.id, lease.term, ...values])).rowCount === 1;
  }
}
