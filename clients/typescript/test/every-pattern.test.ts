/** What all the patterns promise alike, from the request to the effect. */

import assert from "node:assert/strict";

import type { ClientBase } from "pg";

import { Receiver, type Outcome, type WebhookEvent } from "../src/index.js";
import { Inbox, Outbox, isLatest, markFirstLoseOnCrash, markInTransaction } from "../src/postgres/index.js";
import { inTransaction } from "../src/postgres/transaction.js";
import { Claims } from "../src/redis.js";
import { OTHER_SECRET, SECRET, signed, toRequest, type Post } from "./support/requests.js";
import { testInWorld } from "./support/services.js";
import { effect, type World } from "./support/world.js";

const isCurrent = (db: ClientBase, event: WebhookEvent) => isLatest(db, event, "order", Number(event.body.toString()));

/** The body is a version, and the effect is named after the event. */
async function apply(db: ClientBase, event: WebhookEvent): Promise<"done"> {
  return (await isCurrent(db, event)) ? effect(db, event.id) : "done";
}

const PATTERNS: Record<string, (world: World, event: WebhookEvent) => Promise<Outcome>> = {
  transaction: ({ pool }, event) => markInTransaction(pool, event, (db) => apply(db, event)),
  "mark first": ({ pool }, event) =>
    markFirstLoseOnCrash(pool, event, () => inTransaction(pool, (db) => apply(db, event))),
  claim: ({ pool, redis, claimOptions }, event) =>
    new Claims(redis, claimOptions).run(event, () => inTransaction(pool, (db) => apply(db, event))),
  async inbox({ pool }, event) {
    const inbox = new Inbox(pool);
    const outcome = await inbox.store(event);
    await inbox.runOnce(apply);
    return outcome;
  },
  async outbox({ pool }, event) {
    const outcome = await markInTransaction(pool, event, async (db) => {
      if (await isCurrent(db, event)) await Outbox.add(db, event, "mail", event.id);
    });
    await new Outbox(pool).runOnce(({ payload }) => effect(pool, String(payload)));
    return outcome;
  },
};

for (const [pattern, handle] of Object.entries(PATTERNS)) {
  const post = async (world: World, request: Post) => {
    const receiver = new Receiver({ account: world.name, secrets: [SECRET], logger: world.log });
    return (await receiver.respond(toRequest(request), (event) => handle(world, event))).status;
  };

  testInWorld(`${pattern}: a duplicate in sequence is acknowledged and has no effect`, async (world) => {
    for (const id of ["a", "a", "b", "a"]) assert.equal(await post(world, signed(id, "1")), 200);
    assert.deepEqual(await world.effects(), ["a", "b"]);
  });

  testInWorld(`${pattern}: copies at once have one effect`, async (world) => {
    const statuses = await Promise.all(Array.from({ length: 20 }, () => post(world, signed("a", "1"))));
    for (const status of statuses) assert([200, 503].includes(status), String(status));
    assert.deepEqual(await world.effects(), ["a"]);
  });

  testInWorld(`${pattern}: an older event after a newer is acknowledged and has no effect`, async (world) => {
    for (const request of [signed("newer", "2"), signed("older", "1"), signed("newest", "3")]) {
      assert.equal(await post(world, request), 200);
    }
    assert.deepEqual(await world.effects(), ["newer", "newest"]);
  });

  testInWorld(`${pattern}: a bad signature or a changed body has no effect and takes no id`, async (world) => {
    for (const forged of [signed("a", "1", { secret: OTHER_SECRET }), { ...signed("a", "1"), body: "2" }]) {
      assert.equal(await post(world, forged), 401);
    }
    assert.deepEqual(await world.effects(), []);
    await post(world, signed("a", "1"));
    assert.deepEqual(await world.effects(), ["a"]);
  });
}
