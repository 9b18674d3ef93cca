import { expect } from "@playwright/test";
import { button, field, goTo, openDialog, submit } from "./support/actions";
import { test } from "./support/fixtures";
import { sendAsStripe } from "./support/traffic";

test("a refused form shows the error at its field and keeps what was typed", async ({
  page,
  account,
  receiver,
  joinAs,
  expectedRefusals,
}) => {
  await account.publish({ id: "evt_1", type: "live", livemode: true });
  await account.publish({ id: "evt_2", type: "trial", livemode: false });
  await joinAs("developer", "/destinations");
  const dialog = await openDialog(page, "New destination");
  await dialog.getByText("Which events").click();
  await submit(dialog, { Filter: `{"pointer": "/livemode", "equals": true}` }, "Try on recent events");
  await expect(dialog).toContainText("1 of 2 events would pass");

  expectedRefusals.push(422);
  await dialog.getByText("Retries and limits").click();
  await submit(dialog, { Name: "Ledger", URL: `${receiver.url}/webhooks`, "Retry schedule": "5s, 90" }, "Create");
  await expect(field(dialog, "Retry schedule")).toBeFocused();
  await expect(field(dialog, "Retry schedule")).toHaveAccessibleDescription(/unit/);
  await submit(dialog, { "Retry schedule": "5s, 90s" }, "Create");
  await expect(dialog).toContainText("whsec_");
  await button(dialog, "Done").click();

  await page.getByRole("link", { name: "Ledger" }).click();
  await button(await openDialog(page, "Send a test"), "Send").click();
  await expect(dialog).toContainText("HTTP 200");
});

test("saving a form untouched changes nothing, not even what it cannot show", async ({
  page,
  account,
  receiver,
  joinAs,
}) => {
  const destination = await account.call("POST", "/v1/destinations", {
    name: "Ledger",
    url: `${receiver.url}/webhooks`,
    endpoint_ids: [account.endpoint.id],
    event_types: ["invoice.*"],
    retry_schedule: [],
    breaker: null,
    rate_limit: 2.5,
    backlog_alert_after: null,
    ordering: { key: "/id" },
    signing: "provider",
    headers: { "x-team": "ledger" },
    auth: { type: "bearer", token: "hidden" },
  });
  const endpoint = await account.call("POST", "/v1/endpoints", {
    name: "Chat",
    provider: "meta",
    secret: "hidden",
    verification: { verify_token: "hidden" },
  });
  await joinAs("developer");
  for (const path of [`/destinations/${destination.id}`, `/endpoints/${endpoint.id}`]) {
    const before = await account.call("GET", `/v1${path}`);
    await page.goto(account.url + path);
    await button(await openDialog(page, "Edit"), "Save").click();
    await expect(page.getByRole("dialog")).toBeHidden();
    expect(await account.call("GET", `/v1${path}`)).toEqual(before);
  }
  expect(await (await fetch(`${endpoint.url}?hub.mode=subscribe&hub.verify_token=hidden&hub.challenge=7`)).text()).toBe(
    "7",
  );
});

test("a rejected request becomes an event once the secret is fixed, and can then be erased", async ({
  page,
  account,
  joinAs,
}) => {
  expect(await sendAsStripe(account.endpoint.url, "whsec_the_real_one", `{"id":"evt_1","type":"invoice.paid"}`)).toBe(
    401,
  );
  await joinAs("admin", "/rejections");
  await expect(page.getByRole("row", { name: /Payments/ })).toContainText(/signature/i);
  const dialog = await openDialog(page, "Fix and retry");
  await submit(dialog, { "Correct secret": "whsec_the_real_one" }, "Retry");
  await expect(dialog).toContainText("1 of 1 processed");
  await button(dialog, "Done").click();

  await goTo(page, "Events");
  await page.getByRole("link", { name: "invoice.paid" }).click();
  await expect(page.getByRole("heading", { name: "invoice.paid" })).toBeVisible();
  await button(await openDialog(page, "Erase"), "Count first").click();
  await button(dialog, "Erase 1 event").click();
  await expect(page.getByText("The body has been erased")).toBeVisible();
});

test("an operator sees what a shorter window removes, and their visit is marked and audited", async ({
  page,
  relay,
  account,
  joinAs,
}) => {
  await account.publish({ id: "evt_1", type: "invoice.paid" });
  const email = await joinAs("operator");
  const path = `/v1/admin/accounts/${account.id}`;
  await expect
    .poll(() => relay.asOperator("GET", `${path}/retention-preview?event_retention=1s`))
    .toMatchObject({ events: 1 });
  await page.goto(`${relay.url}/operator/accounts/${account.id}`);
  const dialog = await openDialog(page, "Override");
  await submit(dialog, { "Event retention": "1s" }, "Save");
  await expect(dialog).toContainText("This deletes 1 event");
  expect((await relay.asOperator("GET", path)).overrides).toEqual({});
  await button(dialog, "Shorten retention").click();
  await expect(page.getByText("1s Override")).toBeVisible();

  await button(page, "Open as customer").click();
  await expect(page.getByText("as an operator")).toBeVisible();
  await goTo(page, "Audit log");
  await expect(button(page, "Account updated")).toBeVisible();
  await expect(button(page, "Account viewed")).toHaveCount(0);
  await field(page, "Show operators’ views").check();
  await expect(page.getByRole("row", { name: /Account viewed/ }).first()).toContainText(email);
});

test("the event list is live until it is paused", async ({ page, account, joinAs }) => {
  await page.clock.install();
  await joinAs("viewer", "/events");
  await expect(page.getByText("No events yet")).toBeVisible();
  await account.publish({ id: "evt_1", type: "first" });
  await expect(page.getByRole("link", { name: "first" })).toBeVisible();

  await button(page, "Pause").click();
  await expect(button(page, "Go live")).toBeVisible();
  const requests: string[] = [];
  page.on("request", (request) => requests.push(new URL(request.url()).pathname));
  await page.clock.fastForward(10_000);
  await goTo(page, "Jobs");
  await expect(page.getByText("No jobs yet")).toBeVisible();
  expect(requests).not.toContain("/v1/events");
});

test("a second provider needs no new destination, and its event is found by our id", async ({
  page,
  account,
  joinAs,
}) => {
  await account.call("POST", "/v1/destinations", { name: "Ledger", kind: "pull" });
  await joinAs("developer", "/connect?provider=none");
  await button(page, "Create endpoint").click();
  await expect(page.getByText("already feeds 1 destination")).toBeVisible();
  await button(page, "Skip").click();
  const url = await page.getByText(/\/in\//).innerText();
  await button(page, "Continue").click();
  const { event_id } = await (await fetch(url, { method: "POST", body: "hello" })).json();
  await expect(page.getByRole("region", { name: "Deliveries" })).toContainText("Ledger");

  await page.goto(`${account.url}/events?provider_event_id=${event_id}`);
  await page.getByRole("link", { name: "Open the event" }).click();
  await expect(page.getByRole("region", { name: "Body" })).toContainText("hello");
});

test("a chart is read by keyboard", async ({ page, joinAs }) => {
  await joinAs("viewer");
  const chart = page.getByRole("region", { name: "Requests" });
  await chart.getByRole("img").press("ArrowLeft");
  await expect(chart).toContainText("Accepted: 0, Duplicate: 0, Rejected: 0");
});

test("the theme and the time zone are chosen by keyboard, and remembered", async ({ page, account, joinAs }) => {
  const email = await joinAs("viewer", "/members");
  for (const choice of ["Dark", "UTC"]) {
    await button(page, email).press("Enter");
    await page.getByRole("menuitemradio", { name: choice }).press("Enter");
    await expect(page.getByRole("menu")).toBeHidden();
  }
  await page.goto(`${account.url}/endpoints`);
  await expect(page.locator("time")).toContainText(account.endpoint.created_at.slice(11, 19));
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(13, 15, 20)");
});
