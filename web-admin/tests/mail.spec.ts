import { expect } from "@playwright/test";
import { acceptLink, button, goTo, openDialog, submit, toast } from "./support/actions";
import { eventually } from "./support/fixtures";
import { test } from "./support/installation";

test("an invitation says whether the mail server took it", async ({ page, account, mail, joinAs, newVisitor }) => {
  await joinAs("admin", "/members");
  const dialog = await openDialog(page, "Invite");
  await submit(dialog, { Email: "gone@example.com" }, "Invite");
  await expect(dialog.getByRole("alert")).toContainText(/could not be sent to gone@example.com.*550/);
  await button(dialog, "Done").click();
  await expect(page.getByRole("row", { name: "gone@example.com" })).toContainText(/Failed.*No such user/);
  expect((await account.call("GET", "/v1/invitations")).data).toMatchObject([{ mail: "failed" }]);

  await submit(await openDialog(page, "Invite"), { Email: "grace@example.com" }, "Invite");
  await expect(dialog).toContainText("The invitation was sent to grace@example.com.");
  await acceptLink(await newVisitor(), await mail.linkFor("grace@example.com"));
  expect((await account.call("GET", "/v1/members")).data[0]).toMatchObject({ email: "grace@example.com" });
});

test("an operator's invitations say so too", async ({ page, mail, joinAs }) => {
  await joinAs("operator", "/users");
  const dialog = await openDialog(page, "Invite an operator");
  await submit(dialog, { Email: "gone@example.org" }, "Invite");
  await expect(dialog.getByRole("alert")).toContainText("550");
  await button(dialog, "Done").click();

  await goTo(page, "Accounts");
  await submit(
    await openDialog(page, "New account"),
    { Name: "Bakery", "Owner’s email": "baker@example.com" },
    "Create",
  );
  await expect(dialog).toContainText("The invitation was sent to baker@example.com.");
  await eventually(() => mail.lettersTo("baker@example.com")).toMatchObject([
    { text: expect.stringContaining("Bakery") },
  ]);
});

test("a corrected channel is tested at once, and then gets alerts", async ({
  page,
  account,
  receiver,
  mail,
  joinAs,
  expectedRefusals,
}) => {
  const { id } = await account.call("POST", "/v1/alert-channels", {
    name: "Ops",
    kind: "email",
    email: "busy@example.com",
  });
  // This leaves a message waiting for its next try.
  await account.call("POST", `/v1/alert-channels/${id}/test`, {});
  await eventually(async () => (await account.call("GET", `/v1/alert-channels/${id}`)).last_error).toContain("451");
  await joinAs("developer", "/alerts");
  expectedRefusals.push(409);
  await button(page, "Test").click();
  await expect(toast(page)).toContainText(/did not arrive.*451/);

  await submit(await openDialog(page, "Edit"), { Email: "ops@example.com" }, "Save");
  await button(page, "Test").click();
  await expect(toast(page)).toHaveText("The test message arrived.");
  await eventually(() => mail.lettersTo("ops@example.com")).not.toEqual([]);
  await expect(page.getByRole("row", { name: /Ops/ })).not.toContainText("451");

  await account.sendTo(receiver, { name: "Ledger", url: receiver.url, retry_schedule: [] });
  await account.publish({ id: "evt_1" });
  await eventually(() =>
    mail
      .lettersTo("ops@example.com")
      .map(({ text }) => text)
      .join(),
  ).toContain("Ledger");
});
