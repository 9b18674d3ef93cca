import { expect } from "@playwright/test";
import { acceptLink, button, download, expectAccessible, field, goTo, openDialog, submit } from "./support/actions";
import { eventually, SECRET, test } from "./support/fixtures";
import { sendAsStripe } from "./support/traffic";

test("an operator makes an account, whose owner connects Stripe and replays a failed event", async ({
  page,
  relay,
  receiver,
}) => {
  const invitation = await test.step("the operator makes a plan and an account", async () => {
    await acceptLink(page, relay.firstOperatorLink, { Email: "operator@example.com" });
    await goTo(page, "Plans");
    await submit(await openDialog(page, "New plan"), { Name: "growth", "Event retention": "14 days" }, "Create");
    await expect(page.getByRole("row", { name: /growth/ })).toContainText("14d");
    await goTo(page, "Accounts");
    const dialog = await openDialog(page, "New account");
    await field(dialog, "Plan").selectOption("growth");
    await submit(dialog, { Name: "Bakery", "Owner’s email": "owner@example.com" }, "Create");
    return dialog.getByText(/\/link#/).innerText();
  });

  const endpointUrl = await test.step("the owner connects Stripe, to a URL with a typo", async () => {
    await acceptLink(page, invitation);
    await button(page, "Stripe").click();
    await button(page, "Create endpoint").click();
    await submit(page, { URL: `${receiver.url}/webhoks` }, "Add destination");
    const url = await page.getByText(/\/in\//).innerText();
    await expectAccessible(page);
    await submit(page, { Secret: ` ${SECRET} ` }, "Continue");
    await expect(page.getByText("Waiting for the first event")).toBeVisible();
    return url;
  });

  await test.step("the owner turns retries off, so that the first failure is final", async () => {
    const watching = page.url();
    await goTo(page, "Destinations");
    await page.getByRole("link", { name: "My app" }).click();
    const dialog = await openDialog(page, "Edit");
    await dialog.getByText("Retries and limits").click();
    await field(dialog, "Never retry").check();
    await expectAccessible(page);
    await button(dialog, "Save").click();
    await expect(dialog).toBeHidden();
    await page.goto(watching);
    await expect(page.getByText("Waiting for the first event")).toBeVisible();
  });

  const body = `{"id":"evt_first","type":"invoice.paid","amount":12345678901234567890}`;
  await test.step("the first event arrives and fails", async () => {
    expect(await sendAsStripe(endpointUrl, SECRET, body)).toBe(200);
    await expect(page.getByText("HTTP 404").first()).toBeVisible();
    await goTo(page, "Overview");
    await expect(page.getByText("Accepted1", { exact: true })).toBeVisible();
    await page.getByRole("link", { name: "My app" }).click();
    await expect(page.getByRole("row", { name: /msg_/ })).toContainText("Failed");
  });

  await test.step("the owner fixes the URL, finds the event by Stripe's id and replays it", async () => {
    await submit(await openDialog(page, "Edit"), { URL: `${receiver.url}/webhooks` }, "Save");
    await goTo(page, "Events");
    await field(page, "Provider’s event id").fill("evt_first");
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL(/provider_event_id=evt_first/);
    await expect(page.getByRole("row", { name: /invoice.paid/ })).toContainText("1 failed");
    await page.getByRole("link", { name: "invoice.paid" }).click();
    await expect(page.getByText("Every attempt in the retry schedule failed.")).toBeVisible();
    await expect(page.getByRole("region", { name: "Body" })).toContainText('"amount": 12345678901234567890');

    const dialog = await openDialog(page, "Replay");
    await button(dialog, "Count first").click();
    await expect(button(dialog, "Replay 1 event")).toBeVisible();
    expect(receiver.accepted).toEqual([]);
    await button(dialog, "Replay 1 event").click();
    await expect(dialog).toContainText("1 of 1 processed");
    await button(dialog, "Done").click();
    await expect(page.getByText("HTTP 200")).toBeVisible();
    expect(receiver.accepted).toEqual([body]);
  });
});

test("after a restore, the audit log says so, and an operator's receipts erase again what came back", async ({
  page,
  relay,
  account,
  joinAs,
}) => {
  const isErased = async () => Boolean((await account.call("GET", "/v1/events")).data[0].erased_at);
  await account.publish({ id: "evt_1", type: "invoice.paid", to: "ada@example.com" });
  await relay.backUp();
  const job = await account.call("POST", "/v1/erasures", { select: { q: "ada@example.com" }, reference: "GDPR-9" });
  await eventually(() => account.call("GET", `/v1/jobs/${job.id}`)).toMatchObject({ status: "done", matched: 1 });
  await joinAs("operator", "/jobs");
  const receipts = await download(button(await openDialog(page, "Download receipts"), "Download"));
  await page.goto("about:blank");
  await relay.restore();
  expect(await isErased()).toBe(false);

  await joinAs("operator", "/audit-log");
  await expect(page.getByRole("row", { name: /restored from a backup.*Test account/ })).toContainText(
    "Backup taken at",
  );
  await goTo(page, "Jobs");
  const dialog = await openDialog(page, "Apply receipts");
  await field(dialog, "File").setInputFiles(receipts.path);
  await button(dialog, "Count first").click();
  await expect(dialog.getByRole("row", { name: /GDPR-9/ })).toContainText("1 event");
  expect(await isErased()).toBe(false);
  await button(dialog, "Apply 1 receipt").click();
  await expect(button(dialog, "Done")).toBeVisible();
  expect(await isErased()).toBe(true);
});
