import assert from "node:assert/strict";
import { Socket } from "node:net";

import pg from "pg";

import type { Outcome } from "../src/index.js";
import { isFirst, isLatest, markFirstLoseOnCrash, markInTransaction, prune } from "../src/postgres/index.js";
import { inTransaction } from "../src/postgres/transaction.js";
import { crashIn, testInWorld } from "./support/services.js";
import { effect, effectThenFail, type World } from "./support/world.js";

const DAY_MS = 86_400_000;
const A_COPY_WAITS =
  "SELECT state FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";

const deliver = (world: World, event = world.event()) =>
  markInTransaction(world.pool, event, (db) => effect(db, "whole"));
const deliverMarkingFirst = (world: World, event = world.event()) =>
  markFirstLoseOnCrash(world.pool, event, () => effect(world.pool, "whole"));

const MISHAPS: Record<string, (world: World) => Promise<unknown>> = {
  "an error": (world) => assert.rejects(markInTransaction(world.pool, world.event(), effectThenFail), /out of stock/),
  "a killed process": (world) => crashIn(world, "transaction"),
  "a swallowed SQL error": (world) => {
    const careless = (db: pg.ClientBase) => db.query("SELECT 1 / 0").catch(() => undefined);
    return assert.rejects(markInTransaction(world.pool, world.event(), careless), /transaction is aborted/);
  },
  "a connection lost between queries": (world) => {
    const cutOff = async (db: pg.ClientBase) => {
      const { rows } = await db.query<{ pid: number }>("SELECT pg_backend_pid() AS pid");
      const ended = new Promise((resolve) => db.once("end", resolve));
      await Promise.all([ended, world.pool.query("SELECT pg_terminate_backend($1)", [rows[0]?.pid])]);
    };
    return assert.rejects(markInTransaction(world.pool, world.event(), cutOff), /connection/i);
  },
};

for (const [mishap, cause] of Object.entries(MISHAPS)) {
  testInWorld(`${mishap} leaves neither marker nor effect`, async (world) => {
    await cause(world);
    assert.equal(await deliver(world), "done");
    assert.deepEqual(await world.effects(), ["whole"]);
  });
}

testInWorld("a concurrent copy waits, and then skips or takes over", async (world) => {
  const race = async (id: string, finish: (db: pg.ClientBase) => Promise<unknown>) => {
    let copy: Promise<Outcome> | undefined;
    const first = markInTransaction(world.pool, world.event(id), async (db) => {
      copy = deliver(world, world.event(id));
      await world.untilFound(A_COPY_WAITS);
      await finish(db);
    });
    return [await first.catch(() => "failed"), await copy];
  };
  assert.deepEqual(await race("a", (db) => effect(db, "whole")), ["done", "duplicate"]);
  assert.deepEqual(await race("b", effectThenFail), ["failed", "done"]);
  assert.deepEqual(await world.effects(), ["whole", "whole"]);
});

testInWorld("one id under another account or provider is another event", async (world) => {
  for (const changes of [{}, { account: "other" }, { provider: "stripe" }]) {
    assert.equal(await deliver(world, world.event("a", changes)), "done");
  }
});

testInWorld("marking first runs again after an error, and undoes nothing", async (world) => {
  await assert.rejects(markFirstLoseOnCrash(world.pool, world.event(), () => effectThenFail(world.pool)));
  assert.equal(await deliverMarkingFirst(world), "done");
  assert.deepEqual(await world.effects(), ["partial", "whole"]);
});

testInWorld("marking first loses the work of a killed process", async (world) => {
  await crashIn(world, "markFirst");
  assert.equal(await deliverMarkingFirst(world), "duplicate");
  assert.deepEqual(await world.effects(), []);
});

testInWorld("a pruned event is refused, and the cutoff moves neither back nor into the future", async (world) => {
  const aged = (days: number) => world.event(`${days} days`, { occurredAt: new Date(Date.now() - days * DAY_MS) });
  const events = [aged(40), aged(20), world.event("ageless")];
  for (const event of events) await deliver(world, event);
  await world.pool.query("UPDATE webhook_markers SET marked_at = coalesce(occurred_at, '2000-01-01')");

  assert.equal(await prune(world.pool, 30 * DAY_MS), 1);
  assert.equal(await prune(world.pool, 90 * DAY_MS), 0);
  await assert.rejects(prune(world.pool, -DAY_MS), /must not be negative/);
  const outcomes = await Promise.all([...events, aged(0)].map((event) => deliver(world, event)));
  assert.deepEqual(outcomes, ["too_old", "duplicate", "duplicate", "done"]);
});

testInWorld("one payment under many event ids has one effect for each account", async (world) => {
  const events = [world.event("a"), world.event("b"), world.event("c"), world.event("d", { account: "other" })];
  const payments = events.map((event) =>
    markInTransaction(world.pool, event, async (db) => {
      if (await isFirst(db, event, "payment:1")) await effect(db, event.account);
    }),
  );
  await Promise.all(payments);
  assert.deepEqual((await world.effects()).sort(), ["other", world.name]);
});

testInWorld("an equal version passes, and each resource has its own", async (world) => {
  const passes = (resource: string, version: number) =>
    inTransaction(world.pool, (db) => isLatest(db, world.event(), resource, version));
  const verdicts = [await passes("x", 5), await passes("x", 4), await passes("x", 5), await passes("y", 1)];
  assert.deepEqual(verdicts, [true, false, true, true]);
});

testInWorld("the marker adds one round trip to a transaction", async (world) => {
  const RUNS = 200;
  let [roundTrips, bytesAnswered] = [0, 0];
  // A round trip is the first answer to something newly written.
  const socket = new Socket().on("data", () => {
    if (socket.bytesWritten > bytesAnswered) [roundTrips, bytesAnswered] = [roundTrips + 1, socket.bytesWritten];
  });
  const pool = new pg.Pool({ ...world.connection, max: 1, stream: () => socket });
  await pool.query("SELECT");
  const count = async (transaction: (id: string) => Promise<unknown>) => {
    const before = roundTrips;
    for (let run = 0; run < RUNS; run++) await transaction(String(run));
    return (roundTrips - before) / RUNS;
  };

  const plain = await count(() => inTransaction(pool, (db) => effect(db, "plain")));
  const marked = await count((id) => markInTransaction(pool, world.event(id), (db) => effect(db, "marked")));
  await pool.end();
  assert.deepEqual({ plain, marked }, { plain: 3, marked: 4 });
});
