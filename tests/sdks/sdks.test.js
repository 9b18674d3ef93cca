// The providers' own SDKs sign what goes in and verify what comes out, so no test here trusts our own signing.

import assert from "node:assert/strict";
import { createHmac, generateKeyPairSync, sign } from "node:crypto";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";

import * as github from "@octokit/webhooks-methods";
import "@shopify/shopify-api/adapters/web-api";
import { ApiVersion, LogSeverity, shopifyApi } from "@shopify/shopify-api";
import bolt from "@slack/bolt";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";

import { startApp, startRelay } from "./relay.js";

const SECRET = "whsec_c2VjcmV0IG9mIHRoZSB0ZXN0cyBvbmx5IQ==";
const PATIENCE = { timeout: 60_000 };
const now = () => Math.floor(Date.now() / 1000);
const hmac = (secret, text, encoding) => createHmac("sha256", secret).update(text).digest(encoding);

const shopify = (apiSecretKey) =>
  shopifyApi({
    apiKey: "app",
    apiSecretKey,
    hostName: "localhost",
    apiVersion: Object.values(ApiVersion)[0],
    isEmbeddedApp: false,
    logger: { level: LogSeverity.Error },
  });

// Slack's and Shopify's SDKs only verify, so each `sign` is shown to be right by `verify` before it is used.
const providers = {
  stripe: {
    sign: (payload, secret) => ({ "stripe-signature": Stripe.webhooks.generateTestHeaderString({ payload, secret }) }),
    verify: ({ body, headers }, secret) => Stripe.webhooks.constructEvent(body, headers["stripe-signature"], secret),
  },
  github: {
    sign: async (body, secret) => ({ "x-github-delivery": "1", "x-hub-signature-256": await github.sign(secret, body) }),
    verify: async ({ body, headers }, secret) => assert(await github.verify(secret, body, headers["x-hub-signature-256"])),
  },
  standard_webhooks: {
    sign(body, secret, at = now()) {
      const signature = new Webhook(secret).sign("evt_1", new Date(at * 1000), body);
      return { "webhook-id": "evt_1", "webhook-timestamp": `${at}`, "webhook-signature": signature };
    },
    verify: ({ body, headers }, secret) => new Webhook(secret).verify(body, headers),
  },
  slack: {
    sign: (body, secret, at = now()) => ({
      "x-slack-request-timestamp": `${at}`,
      "x-slack-signature": `v0=${hmac(secret, `v0:${at}:${body}`, "hex")}`,
    }),
    verify({ body, headers }, signingSecret) {
      const timestamp = Number(headers["x-slack-request-timestamp"]);
      bolt.verifySlackRequest({ signingSecret, body, headers: { ...headers, "x-slack-request-timestamp": timestamp } });
    },
  },
  shopify: {
    sign: (body, secret) => ({
      "x-shopify-hmac-sha256": hmac(secret, body, "base64"),
      "x-shopify-webhook-id": "1",
      "x-shopify-topic": "orders/paid",
      "x-shopify-shop-domain": "shop.myshopify.com",
      "x-shopify-api-version": "2026-10",
    }),
    async verify({ body, headers }, secret) {
      const rawRequest = new Request("http://localhost/", { method: "POST", headers });
      assert((await shopify(secret).webhooks.validate({ rawBody: body, rawRequest })).valid);
    },
  },
};

let relay;
before(async () => (relay = await startRelay()));
after(() => relay.stop());

async function post(url, body, headers) {
  const response = await fetch(url, { method: "POST", body, headers: { "content-type": "application/json", ...headers } });
  return response.headers.get("hookstead-status");
}

for (const [provider, sdk] of Object.entries(providers)) {
  test(`${provider}: signed by its SDK, stored once, and verified on each attempt`, PATIENCE, async (t) => {
    const create = await relay.newAccount();
    const [modern, unchanged] = [await startApp(t, [200]), await startApp(t, [500, 200])];
    const endpoint = await create("/v1/endpoints", { name: "In", provider, secret: SECRET });
    const { secret } = await create("/v1/destinations", { name: "Modern", url: modern.url });
    const signing = { signing: "provider", endpoint_ids: [endpoint.id], retry_schedule: ["1s"] };
    await create("/v1/destinations", { name: "Unchanged", url: unchanged.url, ...signing });

    const body = `{ "id": "evt_1", "event_id": "evt_1", "object": "event", "type": "paid", "note": "café €5" }\n`;
    const headers = await sdk.sign(body, SECRET);
    await sdk.verify({ body, headers }, SECRET);
    assert.equal(await post(endpoint.url, body, await sdk.sign(body, "whsec_YW5vdGhlciBzZWNyZXQgYWx0b2dldGhlciE=")), "rejected");
    assert.equal(await post(endpoint.url, body, headers), "accepted");
    assert.equal(await post(endpoint.url, body, await sdk.sign(body, SECRET)), "duplicate");

    const [delivered] = await modern.requests;
    assert.equal(delivered.body, body);
    new Webhook(secret).verify(delivered.body, delivered.headers);
    for (const attempt of await unchanged.requests) {
      assert.equal(attempt.headers["webhook-id"], delivered.headers["webhook-id"]);
      await sdk.verify(attempt, SECRET);
      await assert.rejects(async () => sdk.verify({ ...attempt, body: `${body} ` }, SECRET));
    }
  });
}

// What each SDK says of a signature that is hours old. GitHub and Shopify sign no time.
const whenStale = { stripe: /outside the tolerance/, slack: /stale/, standard_webhooks: /too old/ };

test("the SDKs verify a retry hours later, when they would refuse the original", PATIENCE, async (t) => {
  const ownRelay = await startRelay();
  t.after(() => ownRelay.stop());
  const call = await ownRelay.newAccount();
  const body = JSON.stringify({ id: "evt_1", event_id: "evt_1", object: "event", type: "paid" });
  const sent = [];
  for (const [provider, sdk] of Object.entries(providers)) {
    const app = await startApp(t, [500, 200]);
    const endpoint = await call("/v1/endpoints", { name: "In", provider, secret: SECRET });
    const signing = { signing: "provider", endpoint_ids: [endpoint.id], retry_schedule: ["4h"] };
    await call("/v1/destinations", { name: "Unchanged", url: app.url, ...signing });
    const original = { body, headers: await sdk.sign(body, SECRET) };
    assert.equal(await post(endpoint.url, body, original.headers), "accepted");
    sent.push({ provider, sdk, app, original });
  }
  while ((await call("/v1/deliveries")).data.some(({ attempts }) => attempts === 0)) await setTimeout(20);

  // Past the wait and its jitter, for the relay and the SDKs alike.
  const [hours, realNow] = [5, Date.now];
  t.mock.method(Date, "now", () => realNow() + hours * 3_600_000);
  await ownRelay.setClockAhead(hours);

  for (const { provider, sdk, app, original } of sent) {
    const [first, retry] = await app.requests;
    assert.equal(retry.body, body);
    await sdk.verify(retry, SECRET);
    for (const old of [original, first]) {
      if (whenStale[provider]) await assert.rejects(async () => sdk.verify(old, SECRET), whenStale[provider]);
      else await sdk.verify(old, SECRET);
    }
  }
});

// Only the sender holds the private key, so these two are signed here.
const byPublicKey = {
  discord: {
    keys: () => generateKeyPairSync("ed25519"),
    secret: (publicKey) => publicKey.export({ type: "spki", format: "der" }).subarray(-32).toString("hex"),
    sign: (body, key, at) => ({
      "x-signature-timestamp": `${at}`,
      "x-signature-ed25519": sign(null, Buffer.from(at + body), key).toString("hex"),
    }),
    event: (id) => JSON.stringify({ id, type: 2, token: "t", version: 1, application_id: "1" }),
    handshake: JSON.stringify({ type: 1 }),
  },
  sendgrid: {
    keys: () => generateKeyPairSync("ec", { namedCurve: "P-256" }),
    secret: (publicKey) => publicKey.export({ type: "spki", format: "der" }).toString("base64"),
    sign: (body, key, at) => ({
      "x-twilio-email-event-webhook-timestamp": `${at}`,
      "x-twilio-email-event-webhook-signature": sign("sha256", Buffer.from(at + body), key).toString("base64"),
    }),
    event: (id) => JSON.stringify([{ sg_event_id: id, sg_message_id: "1", event: "open" }]),
  },
};

for (const [provider, sender] of Object.entries(byPublicKey)) {
  test(`${provider}: verified by its public key, and stored once`, PATIENCE, async () => {
    const create = await relay.newAccount();
    const { publicKey, privateKey } = sender.keys();
    const { url } = await create("/v1/endpoints", { name: "In", provider, secret: sender.secret(publicKey) });
    const send = (body, key = privateKey, at = now()) => post(url, body, sender.sign(body, key, at));

    assert.equal(await send(sender.event("1"), sender.keys().privateKey), "rejected");
    assert.equal(await send(sender.event("1"), privateKey, now() - 2), "accepted");
    assert.equal(await send(sender.event("1")), "duplicate");
    assert.equal(await send(sender.event("2")), "accepted");
    if (sender.handshake) assert.equal(await send(sender.handshake), "handshake");
  });
}
