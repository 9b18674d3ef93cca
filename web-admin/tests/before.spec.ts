// Before an action, the screen says what will follow.

import { expect } from "@playwright/test";
import { button, confirm, expectTime, field, openDialog, submit, toast } from "./support/actions";
import { eventually, test, unique } from "./support/fixtures";
import { sendAsStripe } from "./support/traffic";

test("deleting an endpoint names its destinations and counts its rejections", async ({
  page,
  account,
  receiver,
  joinAs,
}) => {
  const { id, url } = account.endpoint;
  const ledger = await account.sendTo(receiver, { name: "Ledger", endpoint_ids: [id] });
  expect(await sendAsStripe(url, "whsec_wrong", "{}")).toBe(401);
  await joinAs("developer", `/endpoints/${id}`);
  await confirm(page, "Delete", /Ledger names it, and will get no more events.*no longer be retried: 1 request\./);
  await expect(toast(page)).toHaveText("The endpoint is deleted.");
  expect((await account.call("GET", `/v1/destinations/${ledger.id}`)).health.state).toBe("no_endpoints");
});

test("pausing and resuming a destination count what waits", async ({ page, account, receiver, joinAs }) => {
  const { id } = await account.sendTo(receiver);
  await joinAs("developer", `/destinations/${id}`);
  await confirm(page, "Pause", /Nothing is sent until you resume it.*retention of 90d/);
  await expect(toast(page)).toHaveText("Events wait until you resume it.");
  for (const id of ["evt_1", "evt_2"]) await account.publish({ id });
  await page.reload();
  expect(await account.call("GET", `/v1/destinations/${id}`)).toMatchObject({ paused: true, health: { backlog: 2 } });
  expect(receiver.accepted).toEqual([]);
  await confirm(page, "Resume", "with 2 pending deliveries");
  await expect(toast(page)).toHaveText("Deliveries go on.");
  await eventually(() => receiver.accepted).toHaveLength(2);
});

test("a shorter retention shows both windows and the date, and can be undone until then", async ({
  page,
  relay,
  joinAs,
}) => {
  const [month, week] = [unique("month"), unique("week")];
  await relay.asOperator("POST", "/v1/admin/plans", { name: month, event_retention: "30d" });
  await relay.asOperator("POST", "/v1/admin/plans", { name: week, event_retention: "7d" });
  const { id } = await relay.asOperator("POST", "/v1/admin/accounts", { name: "Mover", plan: month });
  const stored = () => relay.asOperator("GET", `/v1/admin/accounts/${id}`);
  await joinAs("operator", `/accounts/${id}`);

  const dialog = await openDialog(page, "Change plan");
  await expect(field(dialog, "Plan")).toHaveValue(month);
  await field(dialog, "Plan").selectOption(week);
  await button(dialog, "Save").click();
  await expect(dialog).toContainText(/event retention from 30d to 7d on \w+ \d+/);
  expect(await stored()).toMatchObject({ plan: month });
  await button(dialog, "Shorten retention").click();
  const notice = page.locator(".notice", { hasText: "from 30d to 7d" });
  await expect(notice).toBeVisible();
  await expectTime(notice, (await stored()).shortening.applies_at);
  await button(notice, "Undo").click();
  await expect(notice).toBeHidden();
  expect(await stored()).toMatchObject({ plan: month, shortening: null });

  await submit(await openDialog(page, "Override"), { "Event retention": "2 days" }, "Save");
  await button(dialog, "Shorten retention").click();
  await button(page, "Undo").click();
  await expect(toast(page)).toHaveText("An override keeps the longer retention.");
  expect(await stored()).toMatchObject({ limits: { event_retention: "30d" }, shortening: null });
});

test("an owner sees what deleting the account purges and when, and that it can be restored", async ({
  page,
  relay,
  account,
  joinAs,
  expectedRefusals,
}) => {
  const path = `/v1/admin/accounts/${account.id}`;
  await relay.asOperator("PATCH", path, { overrides: { event_retention: "1d" } });
  for (let number = 0; number < 7; number += 1) await account.publish({ id: `evt_${number}` });
  await joinAs("admin", "/usage");
  await expect(page.getByText("from 90d to 24h")).toContainText("can be undone by the operator");
  const dialog = await openDialog(page, "Delete account");
  await expect(dialog).toContainText(/On \w+ \d+.* it is purged, with its settings and 7 events/);
  // The views behind the dialog ask once more, as the page leaves.
  expectedRefusals.push(403, 404);
  await submit(dialog, { "The account’s name": account.name }, "Delete account");
  await expect(page).toHaveURL(/profile/);
  const notice = page.getByText("Test account has been deleted. The operator can restore it until");
  await expectTime(notice, (await relay.asOperator("GET", path)).purge_at);
  await page.goto(account.url);
  await expect(notice).toBeVisible();
});

test("an operator holds, suspends, deletes and restores an account, and is told what each does", async ({
  page,
  relay,
  account,
  joinAs,
}) => {
  const stored = () => relay.asOperator("GET", `/v1/admin/accounts/${account.id}`);
  await account.call("POST", "/v1/destinations", { name: "Batch", kind: "pull" });
  for (const id of ["evt_1", "evt_2"]) await account.publish({ id });
  await joinAs("operator", `/accounts/${account.id}`);
  await confirm(page, "Place hold", "Nothing of this account expires");
  await expect(await openDialog(page, "Delete")).toContainText(/Once its legal hold is lifted it is purged.* 2 events/);
  await page.keyboard.press("Escape");
  await confirm(page, "Lift hold", "older than 90d can then be deleted: 0 events.");
  await confirm(page, "Suspend", "as well as 2 pending deliveries");
  await expect(page.getByText("Suspended", { exact: true })).toBeVisible();
  await confirm(page, "Delete", /On \w+ \d+.* it is purged.* 2 events/);
  await expectTime(page.getByText("It can be restored until"), (await stored()).purge_at);
  await confirm(page, "Restore", "It stays suspended.");
  await confirm(page, "Resume", "with 2 pending deliveries");
  await expect(toast(page)).toHaveText("The account is resumed.");
  expect(await stored()).toMatchObject({ deleted_at: null, suspended: false, legal_hold: false });
});
