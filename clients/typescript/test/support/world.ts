import assert from "node:assert/strict";

import { Redis } from "ioredis";
import pg from "pg";

import type { WebhookEvent } from "../../src/index.js";
import type { Failure, WorkerOptions } from "../../src/postgres/index.js";
import { Log } from "./requests.js";

/** One test's own database, and its own account to keep its keys apart in Redis. */
export class World {
  readonly connection: pg.PoolConfig;
  readonly pool: pg.Pool;
  readonly redis: Redis;
  readonly log = new Log();
  readonly alerts: Failure[] = [];
  /** Two tries, an hour apart. */
  readonly workerOptions: Partial<WorkerOptions> = {
    waitsMs: [3_600_000],
    onFailed: (failure) => this.alerts.push(failure),
    logger: this.log,
  };
  readonly claimOptions = { timeoutMs: 30_000, logger: this.log };

  constructor(
    readonly folder: string,
    readonly name: string,
  ) {
    this.connection = { host: folder, port: 5432, user: "postgres", database: name };
    this.pool = new pg.Pool(this.connection);
    this.redis = new Redis({ path: `${folder}/redis`, lazyConnect: true });
  }

  event(id = "a", changes: Partial<WebhookEvent> = {}): WebhookEvent {
    const body = Buffer.from("{}");
    return { account: this.name, provider: "hookstead", id, type: null, occurredAt: null, body, ...changes };
  }

  /** Stands in for the passing of every wait and lease. */
  async makeAllDue(): Promise<void> {
    await this.pool.query("UPDATE webhook_inbox SET due_at = now() WHERE due_at IS NOT NULL");
    await this.pool.query("UPDATE webhook_outbox SET due_at = now() WHERE due_at IS NOT NULL");
  }

  async texts(sql: string): Promise<string[]> {
    return (await this.pool.query<[string]>({ text: sql, rowMode: "array" })).rows.flat();
  }

  effects(): Promise<string[]> {
    return this.texts("SELECT name FROM effects ORDER BY position");
  }

  async untilFound(sql: string): Promise<void> {
    const deadline = Date.now() + 30_000;
    while ((await this.texts(sql)).length === 0) assert(Date.now() < deadline, sql);
  }

  async end(): Promise<void> {
    this.redis.disconnect();
    await this.pool.end();
  }
}

type Db = pg.Pool | pg.ClientBase;

export async function effect(db: Db, name: string): Promise<"done"> {
  await db.query("INSERT INTO effects (name) VALUES ($1)", [name]);
  return "done";
}

export async function effectThenFail(db: Db): Promise<never> {
  await effect(db, "partial");
  throw new Error("out of stock");
}
