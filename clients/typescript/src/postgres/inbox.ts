import type { ClientBase, Pool } from "pg";

import type { WebhookEvent } from "../event.js";
import type { Outcome } from "../outcome.js";
import { call } from "./call.js";
import type { Mark } from "./markers.js";
import { Queue, type Lease, type WorkerOptions } from "./queue.js";
import { inTransaction } from "./transaction.js";

/** A wake-up can miss an event that is just being parked, so a parked event is also tried this often. */
const PARKED_WAIT_MS = 60_000;
const DEFAULT_PARK_LIMIT_MS = 86_400_000;

export interface InboxOptions extends WorkerOptions {
  /** How long an event may wait for its object before it fails. A day unless set. */
  parkLimitMs: number;
}

/** `waitingFor` names an object that has not arrived yet. The handler's writes are undone and no try is spent. */
export type Handled = "done" | { waitingFor: string };

/** What it writes on `db` commits with the event's `done` mark. */
export type InboxHandler = (db: ClientBase, event: WebhookEvent) => Promise<Handled>;

interface InboxRow extends Lease {
  provider: string;
  event_type: string | null;
  occurred_at: Date | null;
  body: Buffer;
}

/** Thrown to roll the handler's transaction back. */
class Waiting extends Error {
  constructor(readonly object: string) {
    super(`${object} never arrived`);
  }
}

/** Stores events so that they can be acknowledged at once, and hands them to workers. */
export class Inbox {
  readonly #queue: Queue<InboxRow>;
  readonly #parkLimitMs: number;

  constructor(pool: Pool, { parkLimitMs = DEFAULT_PARK_LIMIT_MS, ...options }: Partial<InboxOptions> = {}) {
    this.#queue = new Queue("webhook_inbox", pool, options);
    this.#parkLimitMs = parkLimitMs;
  }

  /** Makes the account's events that wait for `object` due. Call it in the transaction that creates the object. */
  static async wake(db: ClientBase, account: string, object: string): Promise<void> {
    const sql = "UPDATE webhook_inbox SET due_at = now() WHERE status = 'parked' AND (account, waiting_for) = ($1, $2)";
    await db.query(sql, [account, object]);
  }

  async store({ account, provider, id, occurredAt, type, body }: WebhookEvent): Promise<Outcome> {
    const values = [account, provider, id, occurredAt, type, body];
    const marked = await call<Mark>(this.#queue.pool, "webhook_store($1, $2, $3, $4, $5, $6)", values);
    return marked === "new" ? "stored" : marked;
  }

  /** Works until `signal` aborts, and then finishes the event in hand. Any number of workers may run. */
  run(handler: InboxHandler, signal?: AbortSignal): Promise<void> {
    return this.#queue.run(() => this.runOnce(handler), signal);
  }

  /** Handles one event, or returns `false` if none is due. */
  async runOnce(handler: InboxHandler): Promise<boolean> {
    const lease = await this.#queue.lease();
    if (!lease) return false;
    try {
      await inTransaction(this.#queue.pool, async (db) => {
        // Marking first locks the row, so other workers skip it even if the handler outlasts the lease.
        if (!(await this.#queue.finish(lease, db))) return;
        const handled = await handler(db, toEvent(lease));
        if (handled !== "done") throw new Waiting(objectAwaited(handled));
      });
    } catch (error) {
      await (error instanceof Waiting ? this.#park(lease, error) : this.#queue.retryOrFail(lease, error));
    }
    return true;
  }

  /** Gives a failed event all its tries again. Returns `false` for any other, since a done one would run twice. */
  replay(id: string): Promise<boolean> {
    return this.#queue.replay(id);
  }

  async #park(lease: Lease, waiting: Waiting): Promise<void> {
    if (lease.seconds_queued * 1000 >= this.#parkLimitMs) return this.#queue.fail(lease, waiting.message);
    const changes = "status = 'parked', tries = tries - 1, waiting_for = $3, due_at = now() + $4 * interval '1 ms'";
    await this.#queue.update(lease, changes, [waiting.object, PARKED_WAIT_MS]);
  }
}

/** Plain JavaScript can return anything. */
function objectAwaited(handled: { waitingFor?: unknown } | undefined): string {
  if (typeof handled?.waitingFor === "string") return handled.waitingFor;
  throw new TypeError('an inbox handler must return "done" or { waitingFor }');
}

function toEvent({ account, provider, event_id, event_type, occurred_at, body }: InboxRow): WebhookEvent {
  return { account, provider, id: event_id, type: event_type, occurredAt: occurred_at, body };
}
