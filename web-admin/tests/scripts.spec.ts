import { expect, type Page } from "@playwright/test";
import { button, field, openDialog, region } from "./support/actions";
import { test } from "./support/fixtures";
import { MARKUP } from "./support/traffic";

const INVOICE = { id: "evt_1", type: "invoice.paid", data: { total: 4200, note: MARKUP } };

const editor = (page: Page) => page.getByRole("textbox", { name: "Script" });

async function write(page: Page, ...lines: string[]) {
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(lines.join("\n"));
}

test("a script is written against a real event, and saved with its secret", async ({
  page,
  account,
  receiver,
  joinAs,
  expectedRefusals,
}) => {
  await account.publish(INVOICE);
  const { id } = await account.call("POST", "/v1/destinations", { name: "Ledger", url: `${receiver.url}/webhooks` });
  await joinAs("developer", `/destinations/${id}`);
  await page.getByRole("link", { name: "Script" }).click();
  await expect(region(page, "Input")).toContainText("4200");

  expectedRefusals.push(422);
  await write(page, "function transform(event) {", "  return { body: ) };", "}");
  await expect(page.locator(".cm-errorLine")).toHaveText("return { body: ) };");
  await write(page, "function transform(event) {", "  const { data } = event.body;", "  return data.none.total;", "}");
  await expect(page.locator(".cm-errorLine")).toHaveText("return data.none.total;");
  await expect(region(page, "JavaScript")).toContainText("TypeError");

  await write(
    page,
    "function transform({ body }, env) {",
    "  console.log(body.data.note);",
    "  return { body: { euros: body.data.total / 100 }, headers: { 'x-key': env.KEY } };",
    "}",
  );
  await button(page, "Add a secret").click();
  await field(page, "Name of secret 1").fill("KEY");
  await expect(region(page, "Output")).toContainText("<KEY>");
  await expect(region(page, "Output")).toContainText('"euros": 42');
  await expect(region(page, "Logs").locator("pre")).toHaveText(MARKUP);
  await expect(page.locator(".cm-errorLine")).toHaveCount(0);
  await field(page, "Value of KEY").fill("sealed-value");
  await button(page, "Save").click();
  await expect(field(page, "Value of KEY")).toHaveValue("");

  await account.publish({ ...INVOICE, id: "evt_2" });
  await expect.poll(() => receiver.accepted).toEqual(['{"euros":42}']);
  expect(receiver.headers[0]).toMatchObject({ "x-key": "sealed-value" });
  expect(await page.evaluate("window.hijacked")).toBeUndefined();
});

test("a delivery that waits for its script leads to the editor", async ({ page, account, receiver, joinAs }) => {
  const transform = { script: "function transform(event) {\n  throw new Error('no total');\n}" };
  const url = `${receiver.url}/webhooks`;
  const { id } = await account.call("POST", "/v1/destinations", { name: "Chat", url, transform });
  await account.publish(INVOICE);
  await joinAs("developer", `/destinations/${id}`);
  await page.getByRole("link", { name: "Correct the script" }).click();
  await expect(page.locator(".cm-errorLine")).toContainText("no total");

  const dialog = await openDialog(page, "Use a starter");
  await field(dialog, "Starter").selectOption("cloudevents");
  await button(dialog, "Replace the script").click();
  await expect(region(page, "Output")).toContainText("specversion");

  // Leaving the page keeps the edits.
  await page.getByRole("link", { name: "← Chat" }).click();
  await page.goBack();
  await expect(editor(page)).toContainText("specversion");
  await button(page, "Save").click();
  await expect.poll(() => receiver.accepted.map((body) => JSON.parse(body).specversion)).toEqual(["1.0"]);
});
