import { expect, type Page } from "@playwright/test";
import { button, goTo, openDialog, submit } from "./support/actions";
import { test } from "./support/fixtures";

/** The next such POST reaches the server, and the browser gets a proxy's error. */
const loseNextAnswer = (page: Page, path: string) =>
  page.route(
    (url) => url.pathname === path,
    async (route) => {
      if (route.request().method() !== "POST") return route.continue();
      await route.fetch();
      await route.fulfill({ status: 502 });
      await page.unrouteAll();
    },
  );

test("a change that is made offline fails, and is not sent later", async ({
  page,
  context,
  account,
  joinAs,
  expectedRefusals,
}) => {
  await joinAs("admin", `/endpoints/${account.endpoint.id}`);
  const dialog = await openDialog(page, "Delete");
  await expect(dialog).toContainText("0 requests");
  expectedRefusals.push("ERR_INTERNET_DISCONNECTED");
  await context.setOffline(true);
  await button(dialog, "Delete").click();
  await expect(dialog).toContainText("could not be reached");
  await button(dialog, "Cancel").click();
  await context.setOffline(false);

  await submit(await openDialog(page, "Edit"), { Name: "Still here" }, "Save");
  await expect(page.getByRole("heading", { name: "Still here" })).toBeVisible();
  expect((await account.call("GET", "/v1/endpoints")).data).toMatchObject([{ name: "Still here" }]);
});

test("a lost answer or a double click makes one job and one destination", async ({
  page,
  account,
  receiver,
  joinAs,
  expectedRefusals,
}) => {
  await account.call("POST", "/v1/destinations", { name: "Shop", url: `${receiver.url}/webhooks` });
  await account.publish({ id: "evt_1", type: "invoice.paid" });
  await expect.poll(() => receiver.accepted).toHaveLength(1);
  await joinAs("admin", "/events");
  const replay = await openDialog(page, "Replay");
  await button(replay, "Count first").click();
  await expect(button(replay, "Replay 1 event")).toBeVisible();
  expectedRefusals.push(502);
  await loseNextAnswer(page, "/v1/replays");
  await button(replay, "Replay 1 event").click();
  await expect(replay).toContainText("The server answered 502");
  await button(replay, "Replay 1 event").click();
  await expect(replay).toContainText("1 of 1 processed");
  await button(replay, "Done").click();
  expect((await account.call("GET", "/v1/jobs")).data).toMatchObject([{ dry_run: false }, { dry_run: true }]);
  await expect.poll(() => receiver.accepted).toHaveLength(2);

  await goTo(page, "Destinations");
  const dialog = await openDialog(page, "New destination");
  await dialog.getByLabel("Name", { exact: true }).fill("Ledger");
  await dialog.getByLabel("URL", { exact: true }).fill(receiver.url);
  const posts: string[] = [];
  page.on("request", (request) => request.method() === "POST" && posts.push(new URL(request.url()).pathname));
  await button(dialog, "Create").evaluate((button: HTMLElement) => [button.click(), button.click()]);
  await expect(dialog).toContainText("signing secret");
  expect(posts).toEqual(["/v1/destinations"]);
  expect((await account.call("GET", "/v1/destinations")).data).toHaveLength(2);
});

test("the first run makes nothing twice, and a reload does not strand the app without a secret", async ({
  page,
  account,
  receiver,
  joinAs,
}) => {
  await joinAs("admin", "/connect");
  await button(page, "GitHub").click();
  await submit(page, { Secret: "  " }, "Create endpoint");
  await expect(page.getByText("Secret must hold more than spaces")).toBeVisible();
  await submit(page, { Secret: "" }, "Create endpoint");
  await submit(page, { URL: receiver.url }, "Add destination");
  await expect(page.getByText("Copy this secret now")).toBeVisible();
  await button(page, "Continue").click();
  await expect(page.getByText("Waiting for the first event")).toBeVisible();

  await page.goBack();
  await page.reload();
  await button(page, "Make a new one").click();
  await expect(page.getByText(/^whsec_/)).toBeVisible();
  await page.goBack();
  await expect(button(page, "GitHub")).toBeVisible();
  expect((await account.call("GET", "/v1/destinations")).data).toHaveLength(1);
  expect((await account.call("GET", "/v1/endpoints")).data).toMatchObject([
    { provider: "github", has_secret: true },
    {},
  ]);
});
