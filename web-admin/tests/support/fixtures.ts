import { randomBytes } from "node:crypto";
import { test as base, expect, type Page } from "@playwright/test";
import { PASSWORD } from "./actions";
import { watchForJargon } from "./jargon";
import { type Relay, startRelay } from "./relay";
import { type Receiver, sendAsStripe, startReceiver } from "./traffic";

export const SECRET = "whsec_for_tests";

/** Tests share a relay, so what must be unique in it gets this. */
export const unique = (name: string) => `${name}-${randomBytes(3).toString("hex")}`;

/** A new account with a Stripe endpoint. */
export async function createAccount(relay: Relay, settings: object = {}) {
  const { id, name, api_key } = await relay.asOperator("POST", "/v1/admin/accounts", {
    name: "Test account",
    ...settings,
  });
  const call = (method: string, path: string, body?: object) => relay.asOperator(method, path, body, id);
  const endpoint = await call("POST", "/v1/endpoints", { name: "Payments", provider: "stripe", secret: SECRET });
  return {
    id,
    name,
    apiKey: api_key,
    call,
    endpoint,
    url: `${relay.url}/accounts/${id}`,
    publish: async (event: object) => expect(await sendAsStripe(endpoint.url, SECRET, JSON.stringify(event))).toBe(200),
    /** Adds a destination that the receiver accepts at. */
    sendTo: (receiver: Receiver, settings: object = {}) =>
      call("POST", "/v1/destinations", { name: "Shop", url: `${receiver.url}/webhooks`, ...settings }),
    /** Waits until each delivery has been attempted. */
    attempted: (deliveries: number) =>
      eventually(async () =>
        (await call("GET", "/v1/deliveries")).data.filter(({ attempts }) => attempts > 0),
      ).toHaveLength(deliveries),
    /** Waits until no delivery is pending. */
    settle: () => eventually(() => call("GET", "/v1/deliveries?status=pending")).toMatchObject({ data: [] }),
  };
}

/** `expect.poll` alone soon waits a second between looks. */
export const eventually = <T>(look: () => T | Promise<T>) => expect.poll(look, { intervals: [100] });

type Role = "viewer" | "developer" | "admin" | "operator";

interface Fixtures {
  receiver: Receiver;
  account: Awaited<ReturnType<typeof createAccount>>;
  /** The link that an invitation leads to. */
  linkOf: (invitation: { email: string; url: string }) => Promise<string>;
  /** Signs in as a new user, opens a path in their account or in the operator's area, and gives their email address. */
  joinAs: (role: Role, path?: string) => Promise<string>;
  /** A page in another browser. */
  newVisitor: () => Promise<Page>;
  /** The jargon that any page has shown. A test that leaves any here fails. */
  jargon: string[];
  /** Statuses, network errors and other origins that the test provokes on purpose. */
  expectedRefusals: (number | string)[];
}

export const test = base.extend<Fixtures, { relay: Relay; relayOptions: Parameters<typeof startRelay>[0] }>({
  relayOptions: [{}, { scope: "worker", option: true }],
  relay: [
    async ({ relayOptions }, use) => {
      const relay = await startRelay(relayOptions);
      await use(relay);
      await relay.stop();
    },
    { scope: "worker", timeout: 90_000 },
  ],
  receiver: async ({}, use) => {
    const receiver = await startReceiver();
    await use(receiver);
    receiver.stop();
  },
  account: async ({ relay }, use) => use(await createAccount(relay)),
  linkOf: ({}, use) => use(async ({ url }) => url),
  // Going through the link's page would load the console twice for each test. The journey covers that way in.
  joinAs: ({ relay, account, context, page, linkOf }, use) =>
    use(async (role, path = "") => {
      const email = `${unique(role)}@example.com`;
      const invitation = await (role === "operator"
        ? relay.asOperator("POST", "/v1/admin/invitations", { email })
        : account.call("POST", "/v1/invitations", { email, role }));
      await relay.asOperator("POST", "/v1/links/redeem", { token: await linkOf(invitation), password: PASSWORD });
      await expect(
        await context.request.post(`${relay.url}/v1/sessions`, { data: { email, password: PASSWORD } }),
      ).toBeOK();
      await context.addInitScript((origin) => {
        if (location.origin === origin) localStorage["hookstead.presence"] ??= "signed-in";
      }, relay.url);
      await page.goto(
        new URL(`.${path || "/"}`, `${role === "operator" ? `${relay.url}/operator` : account.url}/`).href,
      );
      await expect(page.getByRole("navigation").getByRole("link").nth(1)).toBeVisible();
      return email;
    }),
  newVisitor: async ({ browser, relay, jargon }, use) => {
    const pages: Page[] = [];
    await use(async () => {
      const page = await browser.newPage();
      pages.push(page);
      await watchForJargon(page.context(), relay.url, jargon);
      return page;
    });
    for (const page of pages) await page.close();
  },
  jargon: [
    async ({ context, relay }, use) => {
      const found: string[] = [];
      await watchForJargon(context, relay.url, found);
      await use(found);
      expect([...new Set(found)], "The console must not speak as the API does").toEqual([]);
    },
    { auto: true },
  ],
  // Every test also fails on a console error, which includes a breach of the policy, or a request to another origin.
  expectedRefusals: [
    async ({ context, relay }, use) => {
      const [errors, refusals]: [string[], Fixtures["expectedRefusals"]] = [[], []];
      context.on(
        "console",
        (message) => message.type() === "error" && errors.push(`${message.text()} ${message.location().url}`),
      );
      context.on("weberror", (error) => errors.push(error.error().message));
      context.on("request", (request) => new URL(request.url()).origin === relay.url || errors.push(request.url()));
      await use(refusals);
      const expected = refusals.map((refusal) => (typeof refusal === "number" ? `status of ${refusal}` : refusal));
      expect(errors.filter((error) => !expected.some((text) => error.includes(text)))).toEqual([]);
    },
    { auto: true },
  ],
});
