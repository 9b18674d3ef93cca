/**
 * A claim in Redis, for work that is harmless to repeat.
 *
 * The key holds its owner's token while the work runs, and `done` afterwards. Redis and the work share no transaction,
 * so the work runs again after a crash between the two, when it outlasts its lease, and when Redis loses the key.
 */

import { randomUUID } from "node:crypto";

import type { Cluster, Redis } from "ioredis";

import { withDeadline } from "./deadline.js";
import { joinKey, type WebhookEvent } from "./event.js";
import type { Logger } from "./logger.js";
import { withDefaults } from "./options.js";
import type { Outcome } from "./outcome.js";

const DONE = "done";
const RELEASE_IF_OWNER = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end";

export interface ClaimOptions {
  /** How long a claim in progress holds off other copies. Make it longer than the work. */
  leaseMs: number;
  /** How long a finished event is remembered. */
  keepMs: number;
  /** How long Redis may take to answer before it counts as down. */
  timeoutMs: number;
  /** `run_anyway` fails open: the work runs, and may be a repeat. */
  whenDown: "run_anyway" | "retry_later";
  logger: Logger;
}

const DEFAULTS: ClaimOptions = {
  leaseMs: 30_000,
  keepMs: 7 * 86_400_000,
  timeoutMs: 1000,
  whenDown: "run_anyway",
  logger: console,
};

export class Claims {
  readonly #redis: Redis | Cluster;
  readonly #options: ClaimOptions;

  constructor(redis: Redis | Cluster, options: Partial<ClaimOptions> = {}) {
    this.#redis = redis;
    this.#options = withDefaults(DEFAULTS, options);
  }

  /** Runs `work` unless another copy of the event has run it or is running it. */
  async run(event: WebhookEvent, work: () => Promise<unknown>): Promise<Outcome> {
    const key = joinKey("webhook", event.provider, event.account, event.id);
    const owner = randomUUID();
    const unclaimed = await this.#claim(key, owner).catch((error: unknown) => this.#whenDown(key, error));
    if (unclaimed) return unclaimed;

    try {
      await work();
    } catch (error) {
      await this.#record(key, this.#redis.eval(RELEASE_IF_OWNER, 1, key, owner));
      throw error;
    }
    // Whoever holds the claim by now, the work has been done.
    await this.#record(key, this.#redis.set(key, DONE, "PX", this.#options.keepMs));
    return "done";
  }

  /** `null` if the claim is ours, and otherwise what to tell the sender. */
  async #claim(key: string, owner: string): Promise<Outcome | null> {
    if (await this.#inTime(this.#redis.set(key, owner, "PX", this.#options.leaseMs, "NX"))) return null;
    return (await this.#inTime(this.#redis.get(key))) === DONE ? "duplicate" : "retry_later";
  }

  #whenDown(key: string, error: unknown): Outcome | null {
    const { whenDown, logger } = this.#options;
    if (whenDown === "retry_later") {
      logger.error(`REDIS IS DOWN: asking for ${key} to be sent again later`, error);
      return "retry_later";
    }
    logger.error(`REDIS IS DOWN: running ${key} with no guard against duplicates`, error);
    return null;
  }

  async #record(key: string, command: Promise<unknown>): Promise<void> {
    await this.#inTime(command).catch((error: unknown) => {
      this.#options.logger.error(`REDIS IS DOWN: could not record how ${key} ended`, error);
    });
  }

  /** While it reconnects, ioredis holds commands back instead of failing them. */
  #inTime<T>(command: Promise<T>): Promise<T> {
    return withDeadline(this.#options.timeoutMs, "Redis did not answer", () => command);
  }
}
