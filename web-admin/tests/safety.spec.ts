import { expect } from "@playwright/test";
import { signOut } from "./support/actions";
import { test } from "./support/fixtures";
import { MARKUP } from "./support/traffic";

test("a viewer is kept out of bodies, and is offered no change", async ({ page, account, joinAs }) => {
  await account.publish({ id: "evt_1", type: "invoice.paid", card: "4242-private" });
  await joinAs("viewer", "/events");
  await expect(page.getByRole("searchbox")).toHaveCount(2);
  await page.getByRole("link", { name: "invoice.paid" }).click();
  await expect(page.getByText("Viewers cannot read bodies")).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText("4242-private");
  await expect(page.getByRole("button", { name: /Replay|Erase|Download/ })).toHaveCount(0);
  await page.getByRole("link", { name: "Payments" }).click();
  await expect(page.getByRole("heading", { name: "Set up Stripe" })).toBeVisible();
  await expect(page.getByRole("button", { name: /Edit|Delete|Rotate/ })).toHaveCount(0);
  await page.goto(`${account.url}/api-keys`);
  await expect(page.getByText("There is no such page")).toBeVisible();
});

test("markup in a name, a payload and a reply is shown as text", async ({ page, account, receiver, joinAs }) => {
  await account.call("POST", "/v1/destinations", { name: MARKUP, url: `${receiver.url}/missing`, retry_schedule: [] });
  await account.publish({ id: "evt_1", type: "<b>bold</b>", note: MARKUP });
  await joinAs("developer", "/events");
  await page.getByRole("link", { name: "<b>bold</b>" }).click();
  const deliveries = page.getByRole("region", { name: "Deliveries" });
  await expect(deliveries.getByRole("link")).toHaveText(MARKUP);
  await expect(deliveries.locator("pre:visible")).toHaveText(MARKUP);
  await expect(page.getByRole("region", { name: "Body" })).toContainText(JSON.stringify(MARKUP));
  await expect(page.getByRole("main").locator("img, script, b")).toHaveCount(0);
  expect(await page.evaluate("window.hijacked")).toBeUndefined();
});

test("tabs that open together share a sign-in, store no token, and sign out together", async ({
  page,
  context,
  account,
  joinAs,
}) => {
  const email = await joinAs("admin");
  const tabs = [page, await context.newPage(), await context.newPage()];
  await Promise.all(tabs.map((tab) => tab.goto(`${account.url}/members`)));
  for (const tab of tabs) await expect(tab.getByRole("cell", { name: email, exact: true })).toBeVisible();
  const readable = await page.evaluate(() => [
    ...Object.values(localStorage),
    ...Object.values(sessionStorage),
    document.cookie,
  ]);
  expect(readable).toEqual(["signed-in", ""]);

  await signOut(page, email);
  for (const tab of tabs) await expect(tab.getByRole("heading", { name: "Sign in" })).toBeVisible();
});
