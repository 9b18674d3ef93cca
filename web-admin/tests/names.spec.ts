// The console speaks of things by their names.

import { expect } from "@playwright/test";
import { button, field, goTo, openDialog, region, setFilter, submit } from "./support/actions";
import { eventually, test } from "./support/fixtures";
import { sendAsStripe } from "./support/traffic";

test("the check that every test has finds a route, a backtick, a field's name and an id", async ({
  page,
  account,
  joinAs,
  jargon,
}) => {
  const samples = ["See /v1/events", "Run `this`", "Raise max_concurrency", `About ${account.id}`];
  // A name is shown as it was typed, which gets the words past the console's own care. Stored, they would fail other tests.
  const data = [...samples, "my_own_app"].map((name) => ({ ...account.endpoint, id: name, name }));
  await page.route(/\/v1\/endpoints/, (route) => route.fulfill({ json: { data } }));
  await joinAs("viewer", "/endpoints");
  await expect(page.getByRole("link", { name: "my_own_app" })).toBeVisible();
  await eventually(() => [...new Set(jargon)].map((found) => found.split(" in: ")[1]).sort()).toEqual(samples.sort());
  await page.close();
  jargon.length = 0;
});

test("the server's refusals name fields by their labels", async ({ page, account, joinAs, expectedRefusals }) => {
  expectedRefusals.push(422);
  const verification = { header: "x-signature" };
  const { id } = await account.call("POST", "/v1/endpoints", { name: "Shop", provider: "hmac", verification });
  await joinAs("developer", `/endpoints/${id}`);
  await expect(page.locator(".notice", { hasText: "no secret yet" })).toContainText("Set the secret");
  await expect(button(page, "Set secret")).toBeVisible();
  const dialog = await openDialog(page, "Edit");
  await submit(dialog, { "Timestamp prefix": "t=" }, "Save");
  await expect(field(dialog, "Separator")).toHaveAccessibleDescription("Separator is required with “Timestamp prefix”");
  expect((await account.call("GET", `/v1/endpoints/${id}`)).verification).toEqual(verification);

  await page.goto(`${account.url}/events?response_status=teapot`);
  await expect(page.getByRole("alert")).toContainText("“Reply’s status” must");
});

test("what is deleted keeps its name in events, rejections and alerts", async ({ page, account, receiver, joinAs }) => {
  const ledger = await account.sendTo(receiver, { name: "Ledger", url: receiver.url, retry_schedule: [] });
  await account.publish({ id: "evt_1", type: "invoice.paid" });
  expect(await sendAsStripe(account.endpoint.url, "whsec_wrong", "{}")).toBe(401);
  await eventually(async () => (await account.call("GET", "/v1/alerts")).data.map(({ kind }) => kind)).toContain(
    "delivery_failed",
  );
  await account.call("POST", "/v1/endpoints", { name: "Bystander", provider: "stripe", secret: "whsec_other" });
  await account.call("DELETE", `/v1/destinations/${ledger.id}`);
  await account.call("DELETE", `/v1/endpoints/${account.endpoint.id}`);

  await joinAs("developer", `/events?endpoint_id=${account.endpoint.id}`);
  await expect(field(page, "Endpoint").locator(":checked")).toHaveText("Payments (deleted)");
  await page.getByRole("link", { name: "invoice.paid" }).click();
  await expect(region(page, "Details")).toContainText("Payments (deleted)");
  await expect(region(page, "Deliveries")).toContainText("Ledger (deleted)");
  await goTo(page, "Alerts");
  await expect(page.getByRole("row", { name: /have failed/ })).toContainText("Ledger (deleted)");

  await goTo(page, "Rejections");
  await expect(page.getByRole("row", { name: /signature/i })).toContainText("Payments (deleted)");
  const dialog = await openDialog(page, "Fix and retry");
  await expect(field(dialog, "Endpoint").locator(":checked")).toHaveText("Choose one");
  await submit(dialog, { "Correct secret": "whsec_wrong" }, "Retry");
  await expect(field(dialog, "Endpoint")).toBeFocused();
  expect((await account.call("GET", "/v1/jobs")).data).toEqual([]);
});

test("the audit log says what changed and who did it, and filters by person and word", async ({
  page,
  relay,
  account,
  receiver,
  joinAs,
}) => {
  const { id } = await account.sendTo(receiver, { name: "Ledger" });
  const body = JSON.stringify({ max_concurrency: 2, endpoint_ids: [account.endpoint.id] });
  await fetch(`${relay.url}/v1/destinations/${id}`, {
    method: "PATCH",
    headers: { authorization: `Bearer ${account.apiKey}` },
    body,
  });
  await account.call("POST", "/v1/alert-channels", {
    name: "Pager",
    kind: "webhook",
    url: receiver.url,
    alert_kinds: ["backlog_old"],
  });
  await account.call("DELETE", `/v1/destinations/${id}`);
  await account.call("GET", "/v1/events");
  await joinAs("admin", "/audit-log");

  const changed = page.getByRole("row", { name: /Destination updated/ });
  await expect(changed).toContainText("Requests at once: 32 → 2");
  await expect(changed).toContainText(/LedgerFirst key API key/);
  await expect(await openDialog(page, "Destination updated")).toContainText("EndpointsAll → Payments");
  await page.keyboard.press("Escape");
  // Opening each one puts its fields before the check for jargon.
  const actions = page.locator("tbody").getByRole("button");
  for (const action of await actions.all()) {
    await action.click();
    await button(page.getByRole("dialog"), "Close").click();
  }
  await expect(actions).toHaveCount((await account.call("GET", "/v1/audit-log?views=false")).data.length);

  await setFilter(page, "Person or key", "first key");
  await expect(actions).toHaveText(["Destination updated"]);
  await setFilter(page, "Person or key", "");
  await setFilter(page, "Word", "Pager");
  await expect(actions).toHaveText(["Alert channel created"]);
});
