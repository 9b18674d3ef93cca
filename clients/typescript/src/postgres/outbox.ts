import type { ClientBase, Pool } from "pg";

import { withDeadline } from "../deadline.js";
import { idempotencyKey, type WebhookEvent } from "../event.js";
import { Queue, type Lease, type WorkerOptions } from "./queue.js";

/** Something to be done outside the database. */
export interface Effect {
  account: string;
  name: string;
  /** The same on every try. Send it as `Idempotency-Key`: a crash after a send repeats the send. */
  idempotencyKey: string;
  payload: unknown;
}

/** Must reject unless the effect happened, which `fetch` does not do by itself. `signal` aborts with the lease. */
export type Send = (effect: Effect, signal: AbortSignal) => Promise<unknown>;

interface OutboxRow extends Lease {
  effect: string;
  idempotency_key: string;
  payload: unknown;
}

/** Sends, at least once, the outside effects that handlers have committed. */
export class Outbox {
  readonly #queue: Queue<OutboxRow>;

  constructor(pool: Pool, options: Partial<WorkerOptions> = {}) {
    this.#queue = new Queue("webhook_outbox", pool, options);
  }

  /** Call it on the handler's connection. Each effect of an event needs a name of its own; a second use is an error. */
  static async add(db: ClientBase, event: WebhookEvent, name: string, payload: unknown): Promise<void> {
    await db.query(
      "INSERT INTO webhook_outbox (account, event_id, effect, idempotency_key, payload) VALUES ($1, $2, $3, $4, $5)",
      [event.account, event.id, name, idempotencyKey(event, name), JSON.stringify(payload ?? null)],
    );
  }

  /** Works until `signal` aborts, and then finishes the send in hand. Any number of workers may run. */
  run(send: Send, signal?: AbortSignal): Promise<void> {
    return this.#queue.run(() => this.runOnce(send), signal);
  }

  /** Sends one effect, or returns `false` if none is due. No transaction is open during the send. */
  async runOnce(send: Send): Promise<boolean> {
    const lease = await this.#queue.lease();
    if (!lease) return false;
    const { leaseMs } = this.#queue.options;
    await withDeadline(leaseMs, "the send outlasted its lease", (signal) => send(toEffect(lease), signal)).then(
      () => this.#queue.finish(lease),
      (error: unknown) => this.#queue.retryOrFail(lease, error),
    );
    return true;
  }

  /** Gives a failed effect all its tries again, under the same key. Returns `false` for any other. */
  replay(id: string): Promise<boolean> {
    return this.#queue.replay(id);
  }
}

function toEffect({ account, effect, idempotency_key, payload }: OutboxRow): Effect {
  return { account, name: effect, idempotencyKey: idempotency_key, payload };
}
