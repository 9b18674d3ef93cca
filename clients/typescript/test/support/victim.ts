/** A process that dies by `kill -9` in the middle of the pattern that its arguments name. */

import { Inbox, Outbox, markFirstLoseOnCrash, markInTransaction } from "../../src/postgres/index.js";
import { Claims } from "../../src/redis.js";
import { World, effect } from "./world.js";

const [folder, name, doom] = process.argv.slice(2) as [string, string, Doom];
const world = new World(folder, name);
const { pool } = world;

function die(): never {
  process.kill(process.pid, "SIGKILL");
  throw new Error("the victim survived");
}

const DOOMS = {
  transaction: () => markInTransaction(pool, world.event(), (db) => effect(db, "before the crash").then(die)),
  markFirst: () => markFirstLoseOnCrash(pool, world.event(), die),
  claim: () =>
    new Claims(world.redis, world.claimOptions).run(world.event(), () => effect(pool, "before the crash").then(die)),
  inbox: () => new Inbox(pool).runOnce((db) => effect(db, "before the crash").then(die)),
  outbox: () => new Outbox(pool).runOnce(({ idempotencyKey }) => effect(pool, idempotencyKey).then(die)),
};
export type Doom = keyof typeof DOOMS;

await DOOMS[doom]();
