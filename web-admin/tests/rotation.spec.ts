import { randomBytes } from "node:crypto";
import { expect } from "@playwright/test";
import { button, confirm, expectTime, openDialog, submit, toast } from "./support/actions";
import { SECRET, test } from "./support/fixtures";
import { isSignedWith, sendAsStripe } from "./support/traffic";

test("an endpoint shows until when its old secret and URL work and when each was used, and ends them", async ({
  page,
  account,
  joinAs,
}) => {
  const { id, url: oldUrl } = account.endpoint;
  const stored = () => account.call("GET", `/v1/endpoints/${id}`);
  await joinAs("developer", `/endpoints/${id}`);
  const dialog = await openDialog(page, "Rotate URL");
  await submit(dialog, { Overlap: "2h" }, "Rotate");
  await expect(dialog).toContainText("The old URL works until");
  const { url, old_url } = await stored();
  expect(url).not.toBe(oldUrl);
  await expect(dialog.locator("code")).toHaveText(url);
  await expectTime(dialog, old_url.expires_at);
  await button(dialog, "Done").click();

  await submit(await openDialog(page, "Rotate secret"), { Secret: "whsec_new" }, "Save");
  await button(dialog, "Done").click();
  const notice = (of: string) => page.locator(".notice", { hasText: `The old ${of} works until` });
  await expect(notice("secret")).toContainText("It has not been used since the rotation.");
  expect(await sendAsStripe(url, SECRET, '{"id":"evt_1"}')).toBe(200);
  await expect(notice("secret")).toContainText("It was last used");
  await expectTime(notice("secret"), (await stored()).old_secret.expires_at);
  await expect(notice("URL")).toContainText("It has not been used since the rotation.");

  await confirm(page, "End the old secret", /will be rejected\. It was last used/);
  await expect(notice("secret")).toBeHidden();
  expect(await sendAsStripe(url, SECRET, '{"id":"evt_2"}')).toBe(401);
  expect(await sendAsStripe(oldUrl, "whsec_new", '{"id":"evt_3"}')).toBe(200);
  await confirm(page, "End the old URL", "will be refused");
  await expect(toast(page)).toHaveText("The old URL no longer works.");
  expect(await sendAsStripe(oldUrl, "whsec_new", '{"id":"evt_4"}')).toBe(404);
});

test("a destination signs with a secret that the app has already, and with both during a rotation", async ({
  page,
  account,
  receiver,
  joinAs,
}) => {
  const secrets = [0, 1].map(() => `whsec_${randomBytes(24).toString("base64")}`);
  async function acceptedUnder() {
    await account.publish({ id: `evt_${receiver.accepted.length}` });
    await account.settle();
    return secrets.map((secret) => isSignedWith(secret, receiver.headers.at(-1), receiver.accepted.at(-1)));
  }
  await joinAs("developer", "/destinations");
  const dialog = await openDialog(page, "New destination");
  await dialog.getByText("Signing and authentication").click();
  await submit(dialog, { Name: "Moved", URL: `${receiver.url}/webhooks`, "Signing secret": secrets[0] }, "Create");
  await expect(toast(page)).toContainText("signs with your secret");
  expect(await acceptedUnder()).toEqual([true, false]);

  await page.getByRole("link", { name: "Moved" }).click();
  await submit(await openDialog(page, "Rotate secret"), { "Signing secret": secrets[1] }, "Rotate");
  await expect(dialog).toContainText("The old secret works until");
  await button(dialog, "Done").click();
  expect(await acceptedUnder()).toEqual([true, true]);
  await confirm(page, "End the old secret", "with the new secret alone");
  expect(await acceptedUnder()).toEqual([false, true]);
});
