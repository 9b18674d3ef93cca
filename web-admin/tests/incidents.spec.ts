import { expect } from "@playwright/test";
import {
  button,
  confirm,
  download,
  expectAccessible,
  field,
  goTo,
  openDialog,
  region,
  setFilter,
  submit,
} from "./support/actions";
import { createAccount, eventually, test, unique } from "./support/fixtures";
import { startReceiver } from "./support/traffic";

const idsIn = (bodies: string[]) => bodies.map((body) => JSON.parse(body).id).sort();

test("a bad deploy is mended by when events were attempted, and the job says who asked for what", async ({
  page,
  account,
  receiver,
  joinAs,
}) => {
  const { id } = await account.sendTo(receiver);
  await account.publish({ id: "evt_before", type: "before" });
  await account.settle();
  await account.call("PATCH", `/v1/destinations/${id}`, { paused: true });
  await account.publish({ id: "evt_waited", type: "waited" });
  // This one arrived before the deploy, and was attempted after it.
  const deployedAt = new Date().toISOString();
  await account.call("PATCH", `/v1/destinations/${id}`, { paused: false });
  await account.publish({ id: "evt_during", type: "during" });
  await account.settle();

  const email = await joinAs("developer", `/events?attempted_since=${deployedAt}`);
  await expect(field(page, "Attempted from")).not.toHaveValue("");
  await setFilter(page, "Reply’s status, such as 500 or 5xx", "5xx");
  await expect(page.getByText("No event matches")).toBeVisible();
  await setFilter(page, "Reply’s status, such as 500 or 5xx", "200");
  const dialog = await openDialog(page, "Replay");
  await submit(dialog, { "Events a second": "50", Reference: "INC-42" }, "Count first");
  await expect(dialog.getByRole("list", { name: "Sample" }).getByRole("link")).toHaveText(["waited", "during"]);
  await button(dialog, "Replay 2 events").click();
  await button(dialog, "Done").click();
  await eventually(() => idsIn(receiver.accepted.slice(3))).toEqual(["evt_during", "evt_waited"]);

  await goTo(page, "Jobs");
  await page.getByRole("link", { name: "Replay" }).first().click();
  await expect(region(page, "Details")).toContainText(`Started by${email}ReferenceINC-42`);
  await expect(region(page, "Selection")).toContainText(/Attempted from.*Reply’s status200Rate50 a second/);
  await expectAccessible(page);
  await page.getByRole("link", { name: "What it sent" }).click();
  await expect(page.getByRole("row", { name: /Payments/ })).toHaveText([/during/, /waited/]);
  await goTo(page, "Audit log");
  await expect(await openDialog(page, "Replay started")).toContainText(/ReferenceINC-42.*Reply’s status200/);
});

test("after an outage, a destination's whole backlog is retried now", async ({ page, account, receiver, joinAs }) => {
  receiver.outage.isOn = true;
  const { id } = await account.sendTo(receiver, { retry_schedule: ["1h"] });
  for (const id of ["evt_1", "evt_2", "evt_3"]) await account.publish({ id });
  await account.attempted(3);
  receiver.outage.isOn = false;
  await joinAs("developer", `/destinations/${id}`);
  const dialog = await openDialog(page, "Retry now");
  await button(dialog, "Count first").click();
  await expect(button(dialog, "Retry 3 deliveries")).toBeVisible();
  expect(receiver.accepted).toEqual([]);
  await button(dialog, "Retry 3 deliveries").click();
  await eventually(() => idsIn(receiver.accepted)).toEqual(["evt_1", "evt_2", "evt_3"]);
  await expect(dialog).toContainText("3 of 3 processed");
});

test("the webhook-id that an app saw leads to what was sent and what came back", async ({
  page,
  account,
  receiver,
  joinAs,
}) => {
  await account.sendTo(receiver, { auth: { type: "bearer", token: "hidden-token" } });
  await account.publish({ id: "evt_1", type: "invoice.paid" });
  await account.publish({ id: "evt_2", type: "other" });
  await account.settle();
  await account.call("POST", "/v1/replays", { select: { type: "invoice.paid" }, new_id: true });
  await eventually(() => receiver.headers).toHaveLength(3);
  await account.settle();
  const { "webhook-id": seen, "webhook-timestamp": sentAt } = receiver.headers[2];
  const [event] = (await account.call("GET", "/v1/events?type=invoice.paid")).data;
  expect(seen).not.toBe(event.id);

  await joinAs("developer", "/events");
  await page.getByText("More filters").click();
  await setFilter(page, "Webhook id", String(seen));
  await expect(page.getByRole("row", { name: /Payments/ })).toHaveText([/invoice.paid/]);
  const exported = await download(button(await openDialog(page, "Export"), "Download"));
  expect(JSON.parse(exported.text)).toMatchObject({ id: event.id, attempts: [{}, {}] });

  await page.goto(`${account.url}/events/${seen}`);
  await expect(page).toHaveURL(`${account.url}/events/${event.id}`);
  const replay = page.locator(".delivery", { hasText: `Sent with the new webhook-id ${seen}` });
  await replay.getByText("Request and reply").click();
  for (const shown of [
    `POST ${receiver.url}/webhooks`,
    `webhook-timestamp: ${sentAt}`,
    "authorization: ***",
    "x-request-id: request-3",
  ])
    await expect(replay).toContainText(shown);
  const trace = await download(button(page, "Download trace"));
  expect(JSON.parse(trace.text).attempts).toMatchObject([
    { response_status: 200 },
    { request_headers: { "webhook-id": seen } },
  ]);
  expect(trace.text).not.toContain("hidden-token");
});

test("an operator sees an outage across accounts, is called, and retries and replays in the chosen ones", async ({
  page,
  relay,
  receiver,
  joinAs,
}) => {
  const plan = unique("shared");
  await relay.asOperator("POST", "/v1/admin/plans", { name: plan, event_retention: "30d" });
  const accounts = [
    await createAccount(relay, { name: unique("Bakery"), plan }),
    await createAccount(relay, { name: unique("Florist"), plan }),
  ];
  const [bakery, florist] = accounts;
  const pager = await startReceiver();
  await joinAs("operator", "/alerts");
  const dialog = await openDialog(page, "New channel");
  await field(dialog, "Kind").selectOption("webhook");
  await submit(dialog, { Name: "On call", URL: `${pager.url}/webhooks` }, "Create");
  await button(dialog, "Done").click();

  receiver.outage.isOn = true;
  for (const account of accounts) {
    await account.sendTo(receiver, { retry_schedule: ["1h"] });
    await account.sendTo(receiver, { name: "Fragile", retry_schedule: [], event_types: ["fragile"] });
    await account.publish({ id: account.name, type: "fragile" });
    await account.attempted(2);
  }
  for (const { name } of accounts) await eventually(() => pager.accepted.join()).toContain(name);
  await goTo(page, "Overview");
  await page.getByRole("link", { name: /^\d+ open alerts in \d+ accounts$/ }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Alerts");
  for (const { name } of accounts)
    await expect(page.getByRole("row", { name })).toContainText('Deliveries to "Fragile" have failed');
  // Other tests' accounts can raise alerts at any moment.
  const openAlerts = async () => (await relay.asOperator("GET", "/v1/admin/alerts?open=true")).total;
  await eventually(async () => region(page, `${await openAlerts()} open alerts`).count()).toBe(1);
  await button(region(page, "On-call channels"), "Delete").click();
  await button(dialog, "Delete").click();
  await expect(page.getByText("No channels")).toBeVisible();
  pager.stop();

  receiver.outage.isOn = false;
  await goTo(page, "Failing destinations");
  for (const { name } of accounts)
    await expect(page.getByRole("row", { name: `Shop ${name}` })).toContainText("Failing");
  await field(await openDialog(page, "Retry"), "Plan").selectOption(plan);
  await submit(dialog, { Reference: "INC-43" }, "Count first");
  await expect(dialog.getByRole("row", { name: /1 delivery/ })).toHaveCount(2);
  expect(receiver.accepted).toEqual([]);
  await button(dialog, "Retry 2 deliveries").click();
  await eventually(() => idsIn(receiver.accepted)).toEqual([bakery.name, florist.name]);
  await expect(region(page, "By account").getByRole("row", { name: /Done/ })).toHaveCount(2);
  await expectAccessible(page);
  for (const { call } of accounts)
    expect((await call("GET", "/v1/audit-log?action=retry.started")).data).toMatchObject([
      { after: { reference: "INC-43" } },
    ]);

  await goTo(page, "Jobs");
  await field(await openDialog(page, "Replay"), "Delivery status").selectOption("failed");
  await field(dialog, "All").uncheck();
  await button(dialog, "Count first").click();
  await expect(dialog).toContainText("Accounts must include at least one");
  await field(dialog, florist.name).check();
  await button(dialog, "Count first").click();
  await button(dialog, "Replay 1 event").click();
  await eventually(() => idsIn(receiver.accepted)).toEqual([bakery.name, florist.name, florist.name]);
});

test("a slow replay is stopped from its page, in one account and across accounts", async ({
  page,
  relay,
  account,
  receiver,
  joinAs,
}) => {
  for (const id of ["evt_1", "evt_2", "evt_3"]) await account.publish({ id });
  await account.sendTo(receiver);
  const replay = { select: {}, rate: 0.01 };
  const job = await account.call("POST", "/v1/replays", replay);
  const group = await relay.asOperator("POST", "/v1/admin/replays", { ...replay, account_ids: [account.id] });
  await joinAs("operator", `/jobs/${group.id}`);
  await confirm(page, "Stop", "It stops in 1 account.");
  await expect(region(page, "By account")).toContainText("Cancelled");

  await page.goto(`${account.url}/jobs/${job.id}`);
  await confirm(page, "Stop", "which is not undone");
  await expect(page.locator(".page-head")).toContainText("Cancelled");
  expect((await account.call("GET", "/v1/jobs")).data).toMatchObject([
    { status: "cancelled" },
    { status: "cancelled" },
  ]);
});
