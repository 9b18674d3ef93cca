import { expect } from "@playwright/test";
import { button, expectAccessible, openDialog, submit } from "./support/actions";
import { SECRET, test } from "./support/fixtures";
import { sendAsStripe } from "./support/traffic";

test("a duplicate with another body is found from its event, and released", async ({
  page,
  account,
  receiver,
  joinAs,
}) => {
  await account.call("POST", "/v1/destinations", { name: "Shop", url: `${receiver.url}/webhooks` });
  for (const amount of [1, 1, 2]) await account.publish({ id: "evt_1", type: "invoice.paid", amount });
  await joinAs("developer", "/events");
  await page.getByRole("link", { name: "invoice.paid" }).click();
  await expect(page.getByRole("region", { name: "Duplicates" })).toContainText("The same");
  await page.getByRole("link", { name: "Differs" }).click();
  await expect(button(page, "Release")).toBeVisible();
  await expectAccessible(page);

  await button(await openDialog(page, "Release"), "Release").click();
  await page.getByRole("link", { name: "Released" }).click();
  await expect(page.getByText("A duplicate that was released")).toBeVisible();
  await expect.poll(() => receiver.accepted.map((body) => JSON.parse(body).amount)).toEqual([1, 2]);
});

test("a mistyped secret replaces nothing, and one that passes can be kept", async ({ page, account, joinAs }) => {
  const send = (secret: string, id: string) => sendAsStripe(account.endpoint.url, secret, JSON.stringify({ id }));
  expect(await send("whsec_the_real_one", "evt_1")).toBe(401);
  await joinAs("developer", "/rejections");
  const dialog = await openDialog(page, "Fix and retry");
  await submit(dialog, { "Correct secret": "whsec_the_reel_one" }, "Retry");
  await expect(dialog).toContainText("1 of 1 still fail");
  await expect(dialog.locator(".badge")).toHaveText("Incomplete");
  await expect(button(dialog, "Use this secret")).toBeHidden();
  await button(dialog, "Done").click();
  expect(await send(SECRET, "evt_2")).toBe(200);

  await submit(await openDialog(page, "Fix and retry"), { "Correct secret": "whsec_the_real_one" }, "Retry");
  await button(dialog, "Use this secret").click();
  await expect(dialog).toContainText("The endpoint has this secret now");
  expect([await send("whsec_the_real_one", "evt_3"), await send(SECRET, "evt_4")]).toEqual([200, 200]);
});

test("an endpoint's type, headers and reply are set in its form", async ({
  page,
  account,
  joinAs,
  expectedRefusals,
}) => {
  await joinAs("developer", `/endpoints/${account.endpoint.id}`);
  const dialog = await openDialog(page, "Edit");
  await dialog.getByText("Type, headers and reply").click();
  expectedRefusals.push(422);
  const fields = {
    "Type from": '{"pointer": "/kind"}',
    "More headers to relay": "X-Event-Key, ce-*",
    "Reply body": "OK",
  };
  await submit(dialog, { ...fields, "Reply content type": "text/html" }, "Save");
  await expect(dialog).toContainText("Reply content type must not be HTML");
  await submit(dialog, { "Reply content type": "", "Reply status": "202" }, "Save");
  await expect(dialog).toBeHidden();
  expect(await account.call("GET", `/v1/endpoints/${account.endpoint.id}`)).toMatchObject({
    type_from: { pointer: "/kind" },
    forward_headers: ["x-event-key", "ce-*"],
    reply: { status: 202, body: "OK" },
  });
});
