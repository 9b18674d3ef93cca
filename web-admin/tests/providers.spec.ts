import { expect } from "@playwright/test";
import { button, expectAccessible, field, openDialog, submit } from "./support/actions";
import { test } from "./support/fixtures";

test("a provider is found by its name, its header or its group", async ({ page, account, joinAs }) => {
  await joinAs("developer", "/connect");
  const [search, offered] = [field(page, "Find a provider"), page.locator(".providers").getByRole("button")];
  await expect(button(page.getByRole("region", { name: "Payments and billing" }), "PayPal")).toBeVisible();
  await field(page, "Group").selectOption("email");
  await expect(button(page, "SendGrid")).toBeVisible();
  await expect(button(page, "PayPal")).toHaveCount(0);
  await field(page, "Group").selectOption("");

  await search.fill("X-Shopify-Hmac-Sha256");
  await expect(offered).toHaveText([/Shopify/]);
  await search.fill("no such sender");
  await expect(offered.filter({ hasText: "HMAC" })).toBeVisible();
  await search.fill(" aws sns");
  await search.press("Enter");

  const arns = ["orders", "refunds"].map((name) => `arn:aws:sns:eu-west-1:123456789012:${name}`);
  await submit(page, { "Topic ARNs": arns.join(", ") }, "Create endpoint");
  await button(page, "Skip").click();
  await expect(page.getByRole("main")).toContainText("“Topic ARNs”");
  const [made] = (await account.call("GET", "/v1/endpoints")).data;
  expect(made).toMatchObject({ provider: "aws_sns", verification: { topic_arns: arns } });
});

test("a request from another provider is named as that one's", async ({ page, account, joinAs }) => {
  const headers = { "x-hub-signature-256": `sha256=${"0".repeat(64)}`, "x-github-event": "push" };
  expect((await fetch(account.endpoint.url, { method: "POST", headers, body: "{}" })).status).toBe(401);
  await joinAs("developer", "/rejections");
  await expect(page.getByText("looks like one from GitHub")).toBeVisible();
});

test("batches are split as the provider sends them, or at a pointer", async ({ page, account, joinAs }) => {
  const { id } = await account.call("POST", "/v1/endpoints", { name: "Mail", provider: "sendgrid" });
  await joinAs("developer", `/endpoints/${id}`);
  for (const [typed, split] of [
    [{}, true],
    [{ "An item’s id": "/uid" }, { pointer: "", id: "/uid" }],
  ] as const) {
    const dialog = await openDialog(page, "Edit");
    await field(dialog, "Make an event of each item of a batch").check();
    await submit(dialog, typed, "Save");
    await expect(dialog).toBeHidden();
    expect((await account.call("GET", `/v1/endpoints/${id}`)).split).toEqual(split);
  }
});

test("an event is published to one destination", async ({ page, account, receiver, joinAs }) => {
  for (const name of ["Ada", "Grace"])
    await account.call("POST", "/v1/destinations", { name, url: `${receiver.url}/webhooks` });
  await joinAs("developer", "/events");
  const dialog = await openDialog(page, "Publish");
  await field(dialog, "Send it to").selectOption({ label: "Ada" });
  await expectAccessible(page);
  await submit(dialog, { Type: "invoice.paid", Data: '{"id": 12345678901234567890}' }, "Publish");
  await expect(page.getByText("published to other destinations only")).toBeVisible();
  // The list has these words too, so they are looked for only once the event's page has opened.
  await expect(page.getByText("Published by the API")).toBeVisible();
  await expect.poll(() => receiver.accepted).toEqual([expect.stringContaining('"data":{"id":12345678901234567890}')]);
});
