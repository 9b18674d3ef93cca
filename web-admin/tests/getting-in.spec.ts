import { expect, type Locator } from "@playwright/test";
import jsQR from "jsqr";
import { URI } from "otpauth";
import { PNG } from "pngjs";
import { button, expectTime, confirm, openDialog, PASSWORD, signOut, submit, toast } from "./support/actions";
import { test, unique } from "./support/fixtures";

/** Reads the code off the screen, as an authenticator app would. */
async function scan(code: Locator) {
  const { data, width, height } = PNG.sync.read(await code.screenshot({ caret: "initial" }));
  return URI.parse(jsQR(new Uint8ClampedArray(data), width, height)?.data ?? "");
}

test("two-step sign-in works from its QR code, and recovery codes are counted and made anew", async ({
  page,
  relay,
  joinAs,
  expectedRefusals,
}) => {
  expectedRefusals.push(401);
  const email = await joinAs("viewer", "/../../profile");
  const isOn = async () => (await relay.asOperator("GET", `/v1/admin/users?q=${email}`)).data[0].totp;
  const dialog = await openDialog(page, "Turn on");
  async function takeCodes() {
    await expect(dialog).toContainText("Copy this set of recovery codes");
    const codes = (await dialog.locator("code").innerText()).split("\n");
    await button(dialog, "Done").click();
    return codes;
  }
  async function signIn(code: string) {
    await signOut(page, email);
    await submit(page, { Email: email, Password: PASSWORD }, "Sign in");
    await submit(page, { Code: code }, "Sign in");
  }
  await submit(dialog, { "Current password": PASSWORD }, "Continue");
  const app = await scan(dialog.getByRole("img", { name: "QR code" }));
  expect([app.label, app.secret.base32]).toEqual([email, await dialog.locator("code").innerText()]);
  await submit(dialog, { Code: app.generate() }, "Confirm");
  const old = await takeCodes();
  expect(await isOn()).toBe(true);

  await signIn(old[0]);
  await expect(page.getByText(`You have ${old.length - 1} recovery codes left.`)).toBeVisible();
  await submit(await openDialog(page, "New recovery codes"), { "Current password": PASSWORD }, "Make them");
  const fresh = await takeCodes();
  await expect(page.getByText(`You have ${fresh.length} recovery codes left.`)).toBeVisible();
  await signIn(old[1]);
  await expect(page.getByRole("alert")).toBeVisible();
  // A code works once, and the present one may be the one that confirmed.
  await submit(page, { Code: app.generate({ timestamp: Date.now() + 30_000 }) }, "Sign in");

  await expect(await openDialog(page, "Turn off")).toContainText("Your password alone will sign you in.");
  await submit(dialog, { "Current password": PASSWORD }, "Turn off");
  await expect(toast(page)).toHaveText("Two-step sign-in is off.");
  expect(await isOn()).toBe(false);
});

test("a lockout says until when, and an operator sees it and lifts it", async ({
  page,
  relay,
  account,
  joinAs,
  newVisitor,
}) => {
  const email = `${unique("locked")}@example.com`;
  const invitation = await account.call("POST", "/v1/invitations", { email, role: "viewer" });
  await relay.asOperator("POST", "/v1/links/redeem", { token: invitation.url, password: PASSWORD });
  const body = JSON.stringify({ email, password: "forgotten" });
  for (let tries = 0; tries < 10; tries += 1) await fetch(`${relay.url}/v1/sessions`, { method: "POST", body });
  const lockedUntil = async () => (await relay.asOperator("GET", `/v1/admin/users?q=${email}`)).data[0].locked_until;

  const visitor = await newVisitor();
  await visitor.goto(relay.url);
  await submit(visitor, { Email: email, Password: PASSWORD }, "Sign in");
  await expect(visitor.getByRole("alert")).toContainText(/Too many sign-ins have failed.* lasts until \d\d:\d\d/);
  await expect(button(visitor, "Sign up")).toHaveCount(0);

  await joinAs("operator", `/users?q=${email}`);
  const row = page.getByRole("row", { name: email });
  await expect(row).toContainText("Locked");
  await expectTime(row, await lockedUntil());
  await confirm(page, "Unlock", "They can try again at once");
  await expect(row).not.toContainText("Locked");
  expect(await lockedUntil()).toBeNull();
  await button(visitor, "Sign in").click();
  await expect(button(visitor, email)).toBeVisible();
});
