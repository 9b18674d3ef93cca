import assert from "node:assert/strict";
import { once } from "node:events";

import { Outbox, markInTransaction, type Send, type WorkerOptions } from "../src/postgres/index.js";
import { crashIn, testInWorld } from "./support/services.js";
import { effect, effectThenFail, type World } from "./support/world.js";

/** The Rust kit's tests expect the same. */
const KEY = "a%3Ab%20%C3%A9:hookstead:msg_1:receipt";
const STATES = "SELECT concat_ws(' ', status, last_error) FROM webhook_outbox";

async function outboxWithOneReceipt(world: World, options: Partial<WorkerOptions> = {}): Promise<Outbox> {
  const event = world.event("msg_1", { account: "a:b é" });
  await markInTransaction(world.pool, event, (db) => Outbox.add(db, event, "receipt", ["a list"]));
  return new Outbox(world.pool, { ...world.workerOptions, ...options });
}

testInWorld("a handler that fails sends nothing", async (world) => {
  const failing = markInTransaction(world.pool, world.event(), async (db) => {
    await Outbox.add(db, world.event(), "receipt", {});
    await effectThenFail(db);
  });
  await assert.rejects(failing, /out of stock/);
  assert.deepEqual(await world.texts(STATES), []);
});

testInWorld("a send cut short by a kill is repeated under the same key", async (world) => {
  const outbox = await outboxWithOneReceipt(world);
  const send: Send = ({ idempotencyKey }) => effect(world.pool, idempotencyKey);
  await crashIn(world, "outbox");
  assert(!(await outbox.runOnce(send)), "the lease still holds");
  await world.makeAllDue();
  await outbox.runOnce(send);
  assert.deepEqual(await world.effects(), [KEY, KEY]);
  assert.deepEqual(await world.texts(STATES), ["done"]);
});

testInWorld("a send that errs and then hangs fails, and can be replayed", async (world) => {
  const outbox = await outboxWithOneReceipt(world, { leaseMs: 50 });
  await outbox.runOnce(() => Promise.reject(new Error("bad\0gateway")));
  assert.deepEqual(await world.texts(STATES), ["pending bad\ufffdgateway"]);

  await world.makeAllDue();
  await outbox.runOnce((_, signal) => once(signal, "abort"));
  assert.deepEqual(await world.texts(STATES), ["failed the send outlasted its lease"]);

  assert(await outbox.replay("1"));
  await outbox.runOnce(() => Promise.resolve());
  assert.deepEqual(await world.texts("SELECT status FROM webhook_outbox"), ["done"]);
});

testInWorld("a worker that lost its lease records nothing", async (world) => {
  const outbox = await outboxWithOneReceipt(world);
  await outbox.runOnce(async () => {
    await world.pool.query("UPDATE webhook_outbox SET term = term + 1");
    throw new Error("late news");
  });
  assert.deepEqual(await world.texts(STATES), ["pending"]);
});
