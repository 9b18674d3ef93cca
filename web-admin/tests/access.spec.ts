import { expect } from "@playwright/test";
import { button, field, goTo, openDialog, PASSWORD, submit, toast } from "./support/actions";
import { test } from "./support/fixtures";

test("a suspended account's admin sees a leaver's keys, and removes both", async ({ page, relay, account, joinAs }) => {
  const email = `leaver.${account.id.slice(-6)}@example.com`;
  const invitation = await account.call("POST", "/v1/invitations", { email, role: "admin" });
  await relay.asOperator("POST", "/v1/links/redeem", { token: invitation.url, password: PASSWORD });
  const { access_token } = await relay.asOperator("POST", "/v1/sessions", { email, password: PASSWORD });
  await fetch(`${relay.url}/v1/api-keys`, {
    method: "POST",
    headers: { authorization: `Bearer ${access_token}`, "hookstead-account": account.id },
    body: JSON.stringify({ name: "Leaver's script", role: "admin" }),
  });
  await relay.asOperator("PATCH", `/v1/admin/accounts/${account.id}`, { suspended: true });
  await joinAs("admin", "/members");
  await button(page.getByRole("row", { name: email }), "Remove").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("cell", { name: "Leaver's script" })).toBeVisible();
  await expect(field(dialog, "Keep these keys working")).not.toBeChecked();
  await button(dialog, "Remove").click();
  await expect(page.getByRole("row", { name: email })).toHaveCount(0);
  await goTo(page, "API keys");
  await expect(button(page.getByRole("row", { name: "First key" }), "Revoke")).toBeVisible();
  await expect(page.getByRole("cell", { name: "Leaver's script" })).toHaveCount(0);
});

test("an operator withdraws an invitation, and downloads usage up to a last day", async ({
  page,
  relay,
  account,
  joinAs,
}) => {
  await account.publish({ id: "evt_1", type: "invoice.paid" });
  await relay.asOperator("POST", "/v1/admin/invitations", { email: "spare@example.com" });
  await joinAs("operator", "/users");
  await button(page.getByRole("row", { name: "spare@example.com" }), "Withdraw").click();
  await expect(toast(page)).toHaveText("The invitation is withdrawn.");
  await expect(page.getByText("No open invitations")).toBeVisible();

  await goTo(page, "Usage");
  const request = page.waitForRequest(/admin\/usage.*csv/);
  const period = { "First day": "2026-01-01", "Last day": "2026-01-31" };
  await submit(await openDialog(page, "Download by day"), period, "Download CSV");
  expect(new URL((await request).url()).searchParams.get("until")).toBe("2026-02-01T00:00:00.000Z");
});

test("a channel's test says that it failed, and why", async ({ page, relay, account, joinAs, expectedRefusals }) => {
  expectedRefusals.push(409);
  await account.call("POST", "/v1/alert-channels", { name: "Pager", kind: "webhook", url: `${relay.url}/in/unknown` });
  await joinAs("developer", "/alerts");
  await button(page, "Test").click();
  await expect(page.getByText("The test message did not arrive: answered 404").first()).toBeVisible();
});
