import { expect } from "@playwright/test";
import { field, openDialog, submit } from "./support/actions";
import { test } from "./support/fixtures";

test("moving a destination to another host asks for its credentials", async ({ page, account, receiver, joinAs }) => {
  const { id } = await account.call("POST", "/v1/destinations", {
    name: "Ledger",
    url: "http://127.0.0.1:9/webhooks",
    headers: { "x-team": "ledger" },
    auth: { type: "bearer", token: "hidden" },
  });
  await joinAs("developer", `/destinations/${id}`);
  const dialog = await openDialog(page, "Edit");
  await dialog.getByText("Signing and authentication").click();
  await submit(dialog, { URL: `${receiver.url}/webhooks` }, "Save");
  await expect(field(dialog, "Authentication")).toHaveAccessibleDescription(/enter it again/);
  await field(dialog, "Authentication").selectOption("bearer");
  await submit(dialog, { Token: "again" }, "Save");
  await expect(field(dialog, "Headers")).toHaveAccessibleDescription(/type them again/);
  await submit(dialog, { Headers: "X-Team: books" }, "Save");
  await expect(dialog).toBeHidden();

  await account.call("POST", `/v1/destinations/${id}/test`);
  expect(receiver.headers.at(-1)).toMatchObject({ "x-team": "books", authorization: "Bearer again" });
});

test("a viewer sees that a destination has no endpoints, and not its path", async ({ page, account, joinAs }) => {
  const url = "http://127.0.0.1:9/services/secret";
  const { id } = await account.call("POST", "/v1/destinations", { name: "Chat", url, endpoint_ids: [] });
  await joinAs("viewer", `/destinations/${id}`);
  await expect(page.getByText("it has no endpoint to get them from")).toBeVisible();
  await expect(page.getByText("http://127.0.0.1:9/…", { exact: true })).toBeVisible();
});
