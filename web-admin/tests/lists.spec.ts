import { expect } from "@playwright/test";
import { button, expectAccessible, field, goTo, openDialog, region, setFilter } from "./support/actions";
import { test } from "./support/fixtures";
import { fillPage, PAST_A_PAGE } from "./support/lists";

test("menus and names reach endpoints and destinations past the longest page", async ({ page, account, joinAs }) => {
  const oldest = await account.call("POST", "/v1/destinations", { name: "Ledger", kind: "pull" });
  await fillPage((n) => account.call("POST", "/v1/endpoints", { name: `Source ${n}`, provider: "none" }));
  await fillPage((n) => account.call("POST", "/v1/destinations", { name: `App ${n}`, kind: "pull" }));
  await account.publish({ id: "evt_1", type: "invoice.paid" });
  await joinAs("developer", "/events");
  await expect(page.getByRole("row", { name: /invoice.paid/ })).toContainText("Payments");
  await field(page, "Endpoint").selectOption({ label: "Payments" });
  await expect(page).toHaveURL(new RegExp(account.endpoint.id));
  await page.getByRole("link", { name: "invoice.paid" }).click();
  await expect(button(page, `Show more of the ${PAST_A_PAGE} deliveries`)).toBeVisible();
  const dialog = await openDialog(page, "Replay");
  await field(dialog, "Destination").selectOption({ label: "Ledger" });
  await button(dialog, "Count first").click();
  await button(dialog, "Replay 1 event").click();
  await button(dialog, "Done").click();
  await expect(page.getByRole("region", { name: "Deliveries" }).getByRole("link").first()).toHaveText("Ledger");

  await page.goto(`${account.url}/destinations/${oldest.id}`);
  await (await openDialog(page, "Edit")).getByText("Which events").click();
  await field(dialog, "All").uncheck();
  for (const name of ["Payments", "Source 249"]) {
    await field(dialog, "Find endpoints").fill(name);
    await expect(field(dialog, "Source 0")).toBeHidden();
    await field(dialog, name).check();
  }
  await button(dialog, "Save").click();
  await expect(page.getByRole("region", { name: "Routing" }).getByRole("link")).toHaveText(["Payments", "Source 249"]);
});

test("menus and names reach plans and accounts past the longest page", async ({ page, relay, account, joinAs }) => {
  const addPlan = (name: string) => relay.asOperator("POST", "/v1/admin/plans", { name, event_retention: "100d" });
  // One of them is past the first page, whether the list is by name or by age.
  await addPlan("zeppelin");
  await fillPage((n) => addPlan(`plan-${n}`));
  await fillPage((n) => relay.asOperator("POST", "/v1/admin/accounts", { name: `Tenant ${n}` }));
  await joinAs("operator", `/accounts/${account.id}`);
  const dialog = await openDialog(page, "Change plan");
  await expect(field(dialog, "Plan")).toHaveValue("business");
  await field(dialog, "Plan").selectOption("zeppelin");
  await button(dialog, "Save").click();
  await expect(page.getByRole("heading", { name: "Plan: zeppelin" })).toBeVisible();
  // Reading an account's log is a visit too. Showing the account's name in it must not be one more.
  const visits = async () => {
    const log = await relay.asOperator("GET", `/v1/admin/audit-log?action=account.viewed&account_id=${account.id}`);
    return log.data.filter((entry) => entry.target !== "/v1/admin/audit-log");
  };
  const visitsBefore = await visits();
  await page.getByRole("link", { name: "Its audit log" }).click();
  await expect(page.getByRole("row", { name: /Account updated/ })).toContainText("Test account");
  expect(await visits()).toEqual(visitsBefore);
  await goTo(page, "Accounts");
  await field(page, "Plan").selectOption("zeppelin");
  await expect(page.getByRole("table").getByRole("link")).toHaveText(["Test account"]);
});

test("a whole list sorts, and ticked events are replayed alone", async ({ page, account, joinAs }) => {
  for (const name of ["beta", "Alpha", "Gamma"]) await account.call("POST", "/v1/destinations", { name, kind: "pull" });
  for (const type of ["first", "second", "third"]) await account.publish({ id: `evt_${type}`, type });
  await joinAs("developer", "/destinations");
  await button(page, "Name").press("Enter");
  await expect(page.getByRole("table").getByRole("link")).toHaveText(["Alpha", "beta", "Gamma"]);
  await expect(page.getByRole("columnheader", { name: "Name" })).toHaveAttribute("aria-sort", "ascending");

  await goTo(page, "Events");
  for (const name of [/first/, /third/]) await page.getByRole("row", { name }).getByRole("checkbox").check();
  const dialog = await openDialog(page, "Replay");
  await button(dialog, "Count first").click();
  await expect(button(dialog, "Replay 2 events")).toBeVisible();
});

test("a dialog keeps the focus and what was typed, and gives the focus back", async ({ page, joinAs }) => {
  await joinAs("admin", "/api-keys");
  await button(page, "New key").press("Enter");
  const dialog = page.getByRole("dialog", { name: "New API key" });
  await expect(field(dialog, "Name")).toBeFocused();
  await page.keyboard.type("Deploys");
  await page.mouse.click(5, 5);
  await expect(field(dialog, "Name")).toHaveValue("Deploys");
  await button(dialog, "Create").press("Tab");
  await expect(button(dialog, "Close")).toBeFocused();
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(button(page, "New key")).toBeFocused();
});

test("a list says that it failed, loads when asked again, and waits out a rate limit", async ({
  page,
  joinAs,
  expectedRefusals,
}) => {
  await joinAs("viewer");
  expectedRefusals.push(502, 429);
  await page.route("**/v1/audit-log*", (route) => route.fulfill({ status: 502 }));
  await goTo(page, "Audit log");
  await expect(page.getByRole("status", { name: "Loading" })).toBeVisible();
  await expect(page.getByRole("alert")).toContainText("The server answered 502");
  await page.unrouteAll();
  await page.route("**/v1/audit-log*", (route) => route.fulfill({ status: 429 }), { times: 1 });
  await button(page, "Try again").click();
  await expect(button(page, "Member added")).toBeVisible();
});

test("a search goes on past empty stretches by itself, and can be stopped", async ({ page, account, joinAs }) => {
  await account.publish({ id: "evt_1", type: "invoice.paid" });
  await joinAs("developer");
  // A real stretch holds thousands of events, so the empty ones are made up here.
  let isEndless = true;
  await page.route("**/v1/events?type=*", async (route) => {
    const url = new URL(route.request().url());
    const stretch = Number(url.searchParams.get("cursor"));
    if (isEndless || stretch < 3) return route.fulfill({ json: { data: [], next_cursor: String(stretch + 1) } });
    url.searchParams.delete("cursor");
    await route.continue({ url: url.href });
  });
  await page.goto(`${account.url}/events?type=invoice.*`);
  await button(page, "Stop searching").click();
  await expect(button(page, "Show older")).toBeVisible();

  isEndless = false;
  await page.reload();
  await expect(page.getByRole("link", { name: "invoice.paid" })).toBeVisible();
});

test("pending events are found behind 10,600 newer ones, and by text from a formatted body", async ({
  page,
  account,
  joinAs,
}) => {
  await account.call("POST", "/v1/destinations", { name: "Batch", kind: "pull", endpoint_ids: [account.endpoint.id] });
  for (let amount = 145; amount <= 152; amount += 1)
    await account.publish({ id: `evt_${amount}`, type: `paid.${amount}`, amount });
  const noise = await account.call("POST", "/v1/endpoints", {
    name: "Noise",
    provider: "none",
    split: { pointer: "" },
  });
  for (let batch = 0; batch < 20; batch += 1) {
    const body = JSON.stringify(Array.from({ length: 530 }, (_, item) => ({ batch, item })));
    expect(
      (await fetch(noise.url, { method: "POST", headers: { "content-type": "application/json" }, body })).status,
    ).toBe(200);
  }
  expect((await account.call("GET", "/v1/account/deletion-preview")).events).toBe(10_608);

  await joinAs("developer", "/events?delivery_status=pending");
  await expect(page.getByRole("row", { name: /paid/ })).toHaveCount(8);
  await page.getByRole("link", { name: "paid.150" }).click();
  await expect(region(page, "Body")).toContainText('"amount": 150');
  await goTo(page, "Events");
  await setFilter(page, "Text in the body", '"amount": 150');
  await expect(page.getByRole("row", { name: /paid|Untyped/ })).toHaveText([/paid\.150/]);
});

test("an open event and the list both show that it has been erased", async ({ page, account, joinAs }) => {
  await account.publish({ id: "evt_1", type: "invoice.paid" });
  await joinAs("developer", "/events");
  await page.getByRole("link", { name: "invoice.paid" }).click();
  await expect(page.getByRole("region", { name: "Body" })).toContainText("evt_1");
  await account.call("POST", "/v1/erasures", { select: { type: "invoice.paid" } });
  await expect(page.getByText("The body has been erased")).toBeVisible();
  await goTo(page, "Events");
  await expect(page.getByRole("row", { name: /invoice.paid/ })).toContainText("Erased");
});
