import { createHmac } from "node:crypto";
import { expect } from "@playwright/test";
import { button, goTo, openDialog, PASSWORD, submit } from "./support/actions";
import { test } from "./support/fixtures";
import { MARKUP } from "./support/traffic";

test("a viewer is kept out of bodies, and is offered no change", async ({ page, account, joinAs }) => {
  await account.publish({ id: "evt_1", type: "invoice.paid", card: "4242-private" });
  await joinAs("viewer");
  await goTo(page, "Events");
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
  await joinAs("developer");
  await goTo(page, "Events");
  await page.getByRole("link", { name: "<b>bold</b>" }).click();
  const deliveries = page.getByRole("region", { name: "Deliveries" });
  await expect(deliveries.getByRole("link")).toHaveText(MARKUP);
  await expect(deliveries.locator("pre")).toHaveText(MARKUP);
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

  await button(page, email).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  for (const tab of tabs) await expect(tab.getByRole("heading", { name: "Sign in" })).toBeVisible();
});

test("with two-step sign-in on, signing in asks for a code", async ({ page, relay, joinAs, expectedRefusals }) => {
  const email = await joinAs("viewer");
  await page.goto(`${relay.url}/profile`);
  const dialog = await openDialog(page, "Turn on");
  await submit(dialog, { "Current password": PASSWORD }, "Continue");
  await submit(dialog, { Code: totp(await dialog.locator("code").innerText()) }, "Confirm");
  await expect(dialog).toContainText("recovery codes");
  const [recoveryCode = ""] = (await dialog.locator("code").innerText()).split("\n");
  await button(dialog, "Done").click();
  await button(page, email).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();

  expectedRefusals.push(401);
  await submit(page, { Email: email, Password: PASSWORD }, "Sign in");
  await submit(page, { Code: recoveryCode }, "Sign in");
  await expect(button(page, "Turn off")).toBeVisible();
});

/** RFC 6238, as an authenticator app works it out. */
function totp(base32: string) {
  const bits = [...base32].map((digit) =>
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(digit).toString(2).padStart(5, "0"),
  );
  const key = Buffer.from((bits.join("").match(/.{8}/g) ?? []).map((byte) => parseInt(byte, 2)));
  const counter = Buffer.alloc(8);
  counter.writeUInt32BE(Math.floor(Date.now() / 30_000), 4);
  const digest = createHmac("sha1", key).update(counter).digest();
  return String((digest.readUInt32BE(digest.readUInt8(19) & 15) & 0x7fffffff) % 1e6).padStart(6, "0");
}
