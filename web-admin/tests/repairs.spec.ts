import { expect } from "@playwright/test";
import { button, field, openDialog } from "./support/actions";
import { test } from "./support/fixtures";

test("a ticked event in the failed list goes only where it failed, and then leaves the list", async ({
  page,
  account,
  receiver,
  joinAs,
}) => {
  const add = (path: string) =>
    account.call("POST", "/v1/destinations", { name: path, url: receiver.url + path, retry_schedule: [] });
  await add("/webhooks");
  const broken = await add("/missing");
  await account.publish({ id: "evt_1", type: "invoice.paid" });
  await joinAs("developer", "/events?delivery_status=failed");
  const row = page.getByRole("row", { name: /invoice.paid/ });
  await expect(row).toContainText("1 delivered");
  await account.call("PATCH", `/v1/destinations/${broken.id}`, { url: `${receiver.url}/webhooks` });

  await row.getByRole("checkbox").check();
  const dialog = await openDialog(page, "Replay");
  await button(dialog, "Count first").click();
  await button(dialog, "Replay 1 event").click();
  await expect(dialog).toContainText("1 of 1 processed");
  await button(dialog, "Done").click();
  await expect(page.getByText("No event matches")).toBeVisible();
  await expect.poll(() => account.call("GET", "/v1/deliveries?status=pending")).toMatchObject({ data: [] });
  expect(receiver.accepted).toHaveLength(2);
});

test("unrouted events are listed, and the count says which of them a filter leaves out", async ({
  page,
  account,
  receiver,
  joinAs,
}) => {
  for (const amount of [1, 2, 3]) await account.publish({ id: `evt_${amount}`, type: "invoice.early", amount });
  const filter = { pointer: "/amount", gte: 2 };
  await account.call("POST", "/v1/destinations", { name: "App", url: `${receiver.url}/webhooks`, filter });
  await account.publish({ id: "evt_4", type: "invoice.late", amount: 4 });
  await joinAs("developer", "/events");
  await field(page, "Type").fill("invoice.*");
  await page.keyboard.press("Enter");
  await page.getByRole("radio", { name: "Unrouted" }).click();
  await expect(page.getByRole("row", { name: /invoice/ })).toHaveCount(3);

  const dialog = await openDialog(page, "Replay");
  await button(dialog, "Count first").click();
  await expect(dialog).toContainText("1 event left out. The destination’s filter leaves them out.");
  await button(dialog, "Replay 2 events").click();
  await expect.poll(() => receiver.accepted.length).toBe(3);
});
