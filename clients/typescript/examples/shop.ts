/**
 * A shop in which one payment grants two entitlements and queues one receipt.
 *
 * Give `DATABASE_URL` a database with the kit's migration and the Rust shop's `schema.sql`, and `WEBHOOK_SECRET` the
 * destination's secret. Then `npm run build && npx tsx examples/shop.ts`.
 */

import type { AddressInfo } from "node:net";

import express from "express";
import { Receiver, type WebhookEvent } from "hookstead";
import { Outbox, isFirst, isLatest, markInTransaction, type Effect } from "hookstead/postgres";
import pg from "pg";

interface Paid {
  created: number;
  data: { object: { id: string; payment: string; email: string } };
}

async function fulfil(db: pg.ClientBase, event: WebhookEvent): Promise<void> {
  const { created, data } = JSON.parse(event.body.toString()) as Paid;
  const { id, payment, email } = data.object;
  if (!(await isFirst(db, event, `payment:${payment}`))) return;
  await db.query("INSERT INTO entitlements VALUES ($1, $2, 'course'), ($1, $2, 'community')", [id, payment]);
  await Outbox.add(db, event, "receipt", { to: email, payment });

  // A payment that arrives late still counts, but it is not the subscription's last.
  if (await isLatest(db, event, `subscription:${id}`, created)) {
    const sql = "INSERT INTO subscriptions VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET last_payment = $2";
    await db.query(sql, [id, payment]);
  }
}

/** A real shop calls its mail service here, with the key as the `Idempotency-Key` header. */
function sendReceipt(receipt: Effect): Promise<void> {
  console.log("receipt", receipt.idempotencyKey, JSON.stringify(receipt.payload));
  return Promise.resolve();
}

const { WEBHOOK_SECRET = "", DATABASE_URL, PORT = "3000" } = process.env;
const receiver = new Receiver({ account: "shop", secrets: [WEBHOOK_SECRET], types: ["payment.succeeded"] });
const pool = new pg.Pool({ connectionString: DATABASE_URL }).on("error", console.error);

const app = express();
app.post(
  "/webhooks",
  receiver.express((event) => markInTransaction(pool, event, (db) => fulfil(db, event))),
);
const server = app.listen(Number(PORT), "127.0.0.1", (error) => {
  if (error) throw error;
  console.log(`listening on http://127.0.0.1:${(server.address() as AddressInfo).port}/webhooks`);
});

await new Outbox(pool).run(sendReceipt);
