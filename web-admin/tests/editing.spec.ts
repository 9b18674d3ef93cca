import { expect, type Page } from "@playwright/test";
import { button, field, openDialog, submit } from "./support/actions";
import { test } from "./support/fixtures";

async function edit(page: Page, values: Record<string, string>, section?: string) {
  const dialog = await openDialog(page, "Edit");
  if (section) await dialog.getByText(section, { exact: true }).click();
  await submit(dialog, values, "Save");
  await expect(dialog).toBeHidden();
}

const meta = { name: "Chat", provider: "meta", secret: "hidden", verification: { verify_token: "first" } };

const handshake = async (url: string, token: string) =>
  (await fetch(`${url}?hub.mode=subscribe&hub.verify_token=${token}&hub.challenge=7`)).status;

test("an edit keeps Meta's verify token until a new one is typed", async ({ page, account, joinAs }) => {
  const { id, url } = await account.call("POST", "/v1/endpoints", meta);
  await joinAs("developer", `/endpoints/${id}`);
  await edit(page, { Name: "Messages", "Event types": "page" }, "What it accepts");
  expect(await handshake(url, "first")).toBe(200);
  await edit(page, { "Verify token": "second" });
  expect([await handshake(url, "first"), await handshake(url, "second")]).toEqual([401, 200]);
});

test("a setting beside a sealed one is not saved without it", async ({ page, account, joinAs }) => {
  const { id } = await account.call("POST", "/v1/endpoints", meta);
  // No preset has both yet.
  const providers = await account.call("GET", "/v1/providers");
  providers.data.find(({ name }: { name: string }) => name === "meta").settings.push("tolerance");
  await page.route("**/v1/providers", (route) => route.fulfill({ json: providers }));
  await joinAs("developer", `/endpoints/${id}`);
  const dialog = await openDialog(page, "Edit");
  await submit(dialog, { Tolerance: "5m" }, "Save");
  await expect(field(dialog, "Verify token")).toHaveAccessibleDescription(/must be typed again/);
});

test("an edit keeps the spaces and line breaks of a signature scheme", async ({ page, account, joinAs }) => {
  const verification = { header: "x-signature", prefix: "HMAC ", signed_content: "{method}\n{body}" };
  const endpoint = await account.call("POST", "/v1/endpoints", { name: "Shop", provider: "hmac", verification });
  await joinAs("developer", `/endpoints/${endpoint.id}`);
  await edit(page, { Header: "x-proof" });
  const edited = await account.call("GET", `/v1/endpoints/${endpoint.id}`);
  expect(edited.verification).toEqual({ ...verification, header: "x-proof" });
});

test("a destination's headers and credentials go only when asked", async ({ page, account, receiver, joinAs }) => {
  const { id } = await account.call("POST", "/v1/destinations", {
    name: "Ledger",
    url: `${receiver.url}/webhooks`,
    headers: { "x-team": "ledger", "x-region": "north" },
    auth: { type: "bearer", token: "hidden" },
  });
  async function headersSent() {
    await account.call("POST", `/v1/destinations/${id}/test`);
    return ["x-team", "x-region", "authorization"].map((name) => receiver.headers.at(-1)?.[name]);
  }
  await joinAs("developer", `/destinations/${id}`);
  await edit(page, { Name: "Books", Timeout: "5s" }, "Retries and limits");
  expect(await headersSent()).toEqual(["ledger", "north", "Bearer hidden"]);

  const dialog = await openDialog(page, "Edit");
  await dialog.getByText("Signing and authentication").click();
  await submit(dialog, { Headers: "X-Team: books" }, "Save");
  await expect(field(dialog, "Headers")).toHaveAccessibleDescription(/type x-region again/);
  expect(await headersSent()).toEqual(["ledger", "north", "Bearer hidden"]);
  await field(dialog, "Remove x-region").check();
  await button(dialog, "Save").click();
  await expect(dialog).toBeHidden();
  expect(await headersSent()).toEqual(["books", undefined, "Bearer hidden"]);
});

test("an edit keeps a long id in a filter, and what a colleague saved meanwhile", async ({ page, account, joinAs }) => {
  const { id } = await account.call("POST", "/v1/destinations", { name: "Ledger", kind: "pull" });
  await joinAs("developer", `/destinations/${id}`);
  const dialog = await openDialog(page, "Edit");
  await account.call("PATCH", `/v1/destinations/${id}`, { name: "Books" });
  await dialog.getByText("Which events").click();
  await submit(dialog, { Filter: `{"pointer": "/id", "equals": 820982911946154508}` }, "Save");
  await expect(page.getByRole("region", { name: "Routing" })).toContainText("820982911946154508");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Books");
});

test("renaming a key keeps the role that a colleague gave it meanwhile", async ({ page, account, joinAs }) => {
  const { id } = await account.call("POST", "/v1/api-keys", { name: "Deploys", role: "admin" });
  await joinAs("admin", "/api-keys");
  await button(page.getByRole("row", { name: /Deploys/ }), "Edit").click();
  await account.call("PATCH", `/v1/api-keys/${id}`, { role: "viewer" });
  await submit(page.getByRole("dialog"), { Name: "Releases" }, "Save");
  await expect(page.getByRole("row", { name: /Releases/ })).toContainText("Viewer");
});

test("editing a plan keeps the retention that a colleague gave it meanwhile", async ({ page, relay, joinAs }) => {
  await relay.asOperator("POST", "/v1/admin/plans", { name: "bronze", event_retention: "7d" });
  await joinAs("operator", "/plans");
  const row = page.getByRole("row", { name: /bronze/ });
  await button(row, "Edit").click();
  await relay.asOperator("PATCH", "/v1/admin/plans/bronze", { event_retention: "20d" });
  await submit(page.getByRole("dialog"), { "Events a month": "5000" }, "Save");
  await expect(row).toContainText("5,000");
  await expect(row).toContainText("20d");
});
