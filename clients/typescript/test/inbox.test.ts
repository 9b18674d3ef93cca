import assert from "node:assert/strict";

import { Inbox, type InboxHandler, type InboxOptions } from "../src/postgres/index.js";
import { inTransaction } from "../src/postgres/transaction.js";
import { crashIn, testInWorld } from "./support/services.js";
import { effect, effectThenFail, type World } from "./support/world.js";

const STATES = "SELECT concat_ws(' ', status, tries, last_error) FROM webhook_inbox ORDER BY id";

const succeed: InboxHandler = (db, event) => effect(db, event.id);
const waitForOrder: InboxHandler = (db) => effect(db, "too early").then(() => ({ waitingFor: "order:1" }));

async function inboxWithOneEvent(world: World, options: Partial<InboxOptions> = {}): Promise<Inbox> {
  const inbox = new Inbox(world.pool, { ...world.workerOptions, ...options });
  assert.equal(await inbox.store(world.event()), "stored");
  return inbox;
}

testInWorld("an error is undone, retried after its wait, alerted on and replayed", async (world) => {
  const inbox = await inboxWithOneEvent(world);
  assert.deepEqual([await inbox.runOnce(effectThenFail), await inbox.runOnce(effectThenFail)], [true, false]);
  assert.deepEqual(await world.texts(STATES), ["pending 1 out of stock"]);

  await world.makeAllDue();
  await inbox.runOnce(effectThenFail);
  assert.deepEqual(await world.texts(STATES), ["failed 2 out of stock"]);
  assert.deepEqual(world.alerts, [{ id: "1", account: world.name, eventId: "a", lastError: "out of stock" }]);

  assert(await inbox.replay("1"));
  await inbox.runOnce(succeed);
  assert(!(await inbox.replay("1")));
  assert.deepEqual(await world.effects(), ["a"]);
});

testInWorld("the event of a killed worker is handled when its lease ends", async (world) => {
  const inbox = await inboxWithOneEvent(world);
  await crashIn(world, "inbox");
  assert(!(await inbox.runOnce(succeed)), "the lease still holds");
  await world.makeAllDue();
  await inbox.runOnce(succeed);
  assert.deepEqual(await world.effects(), ["a"]);
});

testInWorld("an event that kills its workers runs out of tries", async (world) => {
  const inbox = await inboxWithOneEvent(world, { waitsMs: [] });
  await crashIn(world, "inbox");
  await world.makeAllDue();
  assert(!(await inbox.runOnce(succeed)));
  assert.match(world.alerts[0]?.lastError ?? "", /never finished/);
});

testInWorld("other workers skip an event in hand, even past its lease", async (world) => {
  const inbox = await inboxWithOneEvent(world, { leaseMs: 0 });
  await inbox.store(world.event("b"));
  await inbox.runOnce(async (db, event) => {
    assert.deepEqual([await inbox.runOnce(succeed), await inbox.runOnce(succeed)], [true, false]);
    return succeed(db, event);
  });
  assert.deepEqual(await world.effects(), ["b", "a"]);
});

testInWorld("a parked event spends no try, and wakes when its object arrives", async (world) => {
  const inbox = await inboxWithOneEvent(world);
  await inbox.runOnce(waitForOrder);
  assert.deepEqual(await world.texts(STATES), ["parked 0"]);

  for (const account of ["another account", world.name]) {
    await inTransaction(world.pool, (db) => Inbox.wake(db, account, "order:1"));
    assert.equal(await inbox.runOnce(succeed), account === world.name);
  }
  assert.deepEqual(await world.effects(), ["a"]);
});

testInWorld("an event whose object never arrives fails", async (world) => {
  await (await inboxWithOneEvent(world, { parkLimitMs: 0 })).runOnce(waitForOrder);
  assert.equal(world.alerts[0]?.lastError, "order:1 never arrived");
});

testInWorld("a running worker hands over the event as it was stored, and stops when told", async (world) => {
  const [inbox, stop] = [new Inbox(world.pool), new AbortController()];
  const stored = world.event("a", { type: "paid", occurredAt: new Date(), body: Buffer.from([0, 255]) });
  const worker = inbox.run((db, event) => {
    assert.deepEqual(event, stored);
    return succeed(db, event);
  }, stop.signal);
  await inbox.store(stored);
  await world.untilFound("SELECT name FROM effects").finally(() => {
    stop.abort();
  });
  await worker;
});
