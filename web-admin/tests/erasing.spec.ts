import { expect } from "@playwright/test";
import { button, download, field, goTo, openDialog, region, setFilter, submit } from "./support/actions";
import { createAccount, test, unique } from "./support/fixtures";
import { sendAsStripe } from "./support/traffic";

const erased = async (account) =>
  (await account.call("GET", "/v1/events")).data
    .filter((event) => event.erased_at)
    .map((event) => event.type)
    .sort();

test("an erasure shows each match in context, and its receipt holds what it could not search but no text", async ({
  page,
  account,
  joinAs,
}) => {
  await account.publish({ id: "evt_1", type: "first", note: "Call ada@example.com today" });
  await account.publish({ id: "evt_2", type: "second", phone: "555-0100" });
  await account.publish({ id: "evt_3", type: "innocent", note: "Call nada@example.com" });
  expect(await sendAsStripe(account.endpoint.url, "whsec_wrong", '{"to":"ada@example.com"}')).toBe(401);
  await fetch(account.endpoint.url, { method: "POST", headers: { "content-encoding": "br" }, body: "??" });
  const email = await joinAs("admin", "/events");
  await page.getByText("More filters").click();
  await setFilter(page, "Any of these texts", "ada@example.com\n555-0100");

  const dialog = await openDialog(page, "Erase");
  await submit(dialog, { Reference: "GDPR-7" }, "Count first");
  await expect(dialog).toContainText("The search for “ada@example.com”, “555-0100” found 2 events and 1 rejection.");
  await expect(dialog.locator("mark")).toHaveCount(2);
  await expect(dialog.locator("code", { hasText: "Call ada@example.com today" }).locator("mark")).toHaveText(
    "ada@example.com",
  );
  expect(await erased(account)).toEqual([]);
  await button(dialog, "Erase 2 events and 1 rejection").click();
  await expect(dialog).toContainText("It covered 2 events and 1 rejection.");
  await expect(dialog).toContainText("1 body could not be searched whole");
  await expect(dialog.locator(".badge")).toHaveText("Incomplete");
  expect(await erased(account)).toEqual(["first", "second"]);
  const { text } = await download(button(dialog, "Download the receipt"));
  expect(JSON.parse(text)).toMatchObject({ matched: 2, rejections: 1, undecodable: 1, reference: "GDPR-7" });
  expect(text).not.toMatch(/ada@|555-0100/);
  await button(dialog, "Done").click();

  await goTo(page, "Jobs");
  await page.getByRole("link", { name: "Erasure" }).first().click();
  await expect(region(page, "Details")).toContainText(`Started by${email}ReferenceGDPR-7`);
  await expect(region(page, "Selection")).toContainText("2 texts, not kept");
});

test("an account's admin applies a job's receipt, and no other file", async ({ page, account, joinAs }) => {
  await account.publish({ id: "evt_1", type: "first", to: "ada@example.com" });
  const { id } = await account.call("POST", "/v1/erasures", { select: { q: "ada@example.com" }, reference: "GDPR-8" });
  await joinAs("admin", `/jobs/${id}`);
  const receipt = await download(button(page, "Download the receipt"));

  await goTo(page, "Jobs");
  const dialog = await openDialog(page, "Apply receipts");
  await field(dialog, "File").setInputFiles({
    name: "notes.json",
    mimeType: "application/json",
    buffer: Buffer.from("{}"),
  });
  await button(dialog, "Count first").click();
  await expect(field(dialog, "File")).toHaveAccessibleDescription(/must hold receipts/);
  await field(dialog, "File").setInputFiles(receipt.path);
  await button(dialog, "Count first").click();
  await button(dialog, "Apply 1 receipt").click();
  await expect(dialog.getByRole("row", { name: /GDPR-8/ })).toContainText("Done");
  await expect(button(dialog, "Done")).toBeVisible();
  expect((await account.call("GET", "/v1/audit-log?action=erasure.reapplied")).data).toHaveLength(1);
});

test("an operator erases across accounts, after a count for each", async ({ page, relay, account, joinAs }) => {
  const [other, address] = [await createAccount(relay, { name: "Other shop" }), `${unique("ada")}@example.com`];
  for (const each of [account, other]) await each.publish({ id: "evt_1", type: "named", to: address });
  await other.publish({ id: "evt_2", type: "innocent" });
  await joinAs("operator", "/jobs");
  const dialog = await openDialog(page, "Erase");
  const reference = unique("GDPR");
  await submit(dialog, { Texts: address, Reference: reference }, "Count first");
  await expect(dialog.getByRole("row", { name: /1 event/ })).toHaveCount(2);
  await expect(dialog).toContainText(`the search for “${address}”`);
  expect(await erased(other)).toEqual([]);
  await button(dialog, "Erase 2 events").click();
  await expect(page.getByText("found 2 events. It processed 2.")).toBeVisible();
  expect([await erased(account), await erased(other)]).toEqual([["named"], ["named"]]);

  await goTo(page, "Jobs");
  const { text } = await download(button(await openDialog(page, "Download receipts"), "Download"));
  const receipts = JSON.parse(text).filter((receipt) => receipt.reference === reference);
  expect(receipts.map(({ account_id }) => account_id)).toEqual(expect.arrayContaining([account.id, other.id]));
});

test("an erasure matches part of a word only when that is ticked", async ({ page, account, joinAs }) => {
  for (const to of ["a@b.c", "data@b.c"]) await account.publish({ id: `evt_${to.length}`, type: "mail.sent", to });
  await joinAs("admin", "/events?q=a@b.c");
  for (const [isPartial, expected] of [
    [false, "Erase 1 event"],
    [true, "Erase 2 events"],
  ] as const) {
    const dialog = await openDialog(page, "Erase");
    await dialog.getByRole("checkbox").setChecked(isPartial);
    await button(dialog, "Count first").click();
    await expect(button(dialog, expected)).toBeVisible();
    await page.keyboard.press("Escape");
  }
});
