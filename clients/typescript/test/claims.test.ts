import assert from "node:assert/strict";

import { Redis } from "ioredis";

import { Claims, type ClaimOptions } from "../src/redis.js";
import { crashIn, testInWorld } from "./support/services.js";
import { effect, effectThenFail, type World } from "./support/world.js";

const key = (world: World) => `webhook:hookstead:${world.name}:a`;
const run = (world: World, work: () => Promise<unknown>) =>
  new Claims(world.redis, world.claimOptions).run(world.event(), work);
const deliver = (world: World) => run(world, () => effect(world.pool, "whole"));

/** ioredis keeps trying to reconnect, as it does by default, so only the timeout ends a command. */
async function deliverWithoutRedis(world: World, options: Partial<ClaimOptions>) {
  const absent = new Redis({ path: `${world.folder}/absent` }).on("error", () => undefined);
  try {
    const claims = new Claims(absent, { timeoutMs: 50, logger: world.log, ...options });
    return await claims.run(world.event(), () => effect(world.pool, "whole"));
  } finally {
    absent.disconnect();
  }
}

testInWorld("an error releases the claim, and undoes nothing", async (world) => {
  await assert.rejects(run(world, () => effectThenFail(world.pool)));
  assert.equal(await deliver(world), "done");
  assert.deepEqual(await world.effects(), ["partial", "whole"]);
  assert((await world.redis.ttl(key(world))) > 6 * 86_400);
});

testInWorld("a killed process holds copies off until its claim expires", async (world) => {
  await crashIn(world, "claim");
  assert.equal(await deliver(world), "retry_later");
  const secondsLeft = await world.redis.ttl(key(world));
  assert(secondsLeft > 0 && secondsLeft <= 30);

  await world.redis.expire(key(world), 0);
  assert.equal(await deliver(world), "done");
  assert.deepEqual(await world.effects(), ["before the crash", "whole"]);
});

testInWorld("only its owner releases a claim", async (world) => {
  const overtaken = () => world.redis.set(key(world), "another owner").then(() => effectThenFail(world.pool));
  await assert.rejects(run(world, overtaken));
  assert.equal(await deliver(world), "retry_later");
});

testInWorld("an option that is undefined keeps its default", async (world) => {
  // Callers need not have `exactOptionalPropertyTypes`.
  const unset: object = { leaseMs: undefined, keepMs: undefined };
  const claims = new Claims(world.redis, { ...world.claimOptions, ...unset });
  const copy = () => claims.run(world.event(), () => effect(world.pool, "whole"));
  assert.deepEqual([await copy(), await copy()], ["done", "duplicate"]);
});

testInWorld("without Redis the work runs, and the log says so", async (world) => {
  assert.equal(await deliverWithoutRedis(world, {}), "done");
  assert.deepEqual(await world.effects(), ["whole"]);
  assert.match(world.log.lines.join(), /REDIS IS DOWN: running/);
});

testInWorld("without Redis the answer can be to retry later", async (world) => {
  assert.equal(await deliverWithoutRedis(world, { whenDown: "retry_later" }), "retry_later");
  assert.deepEqual(await world.effects(), []);
});
