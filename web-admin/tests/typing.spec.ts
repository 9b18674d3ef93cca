import { expect } from "@playwright/test";
import { button, field, goTo, openDialog, PASSWORD, signOut, submit } from "./support/actions";
import { test, unique } from "./support/fixtures";

test("a cleared limit goes back to its default, and a schedule shows how it is understood", async ({
  page,
  account,
  receiver,
  joinAs,
}) => {
  const fresh = await account.call("POST", "/v1/destinations", { name: "Shop", url: receiver.url });
  await account.call("PATCH", `/v1/destinations/${fresh.id}`, { timeout: "3s", max_concurrency: 2 });
  await joinAs("admin", `/destinations/${fresh.id}`);
  const dialog = await openDialog(page, "Edit");
  await dialog.getByText("Retries and limits").click();
  await field(dialog, "Never retry").check();
  await expect(field(dialog, "Retry schedule")).toBeHidden();
  await field(dialog, "Never retry").uncheck();
  await field(dialog, "Retry schedule").fill("5s 1m");
  await expect(field(dialog, "Retry schedule")).toHaveAccessibleDescription(/^1 retry, after 5s \+ 1m\./);
  await submit(dialog, { "Retry schedule": "5s, 1m", Timeout: "", "Requests at once": "" }, "Save");
  await expect(dialog).toBeHidden();
  expect(await account.call("GET", `/v1/destinations/${fresh.id}`)).toMatchObject({
    timeout: fresh.timeout,
    max_concurrency: fresh.max_concurrency,
    retry_schedule: ["5s", "1m"],
  });
});

test("a day with no time filters from its start, and reversed days are refused", async ({
  page,
  relay,
  account,
  joinAs,
}) => {
  await account.publish({ id: "evt_1", type: "invoice.paid" });
  await joinAs("operator", `/../accounts/${account.id}/events`);
  await expect(page.getByRole("link", { name: "invoice.paid" })).toBeVisible();
  await field(page, "From").fill("2099-01-02");
  await expect(page.getByText("No event matches")).toBeVisible();
  await expect(field(page, "From, time of day")).toHaveValue("00:00");
  await field(page, "From, time of day").fill("09:30");
  await expect(page).toHaveURL(/since=2099-01-02T08%3A30/);

  await page.goto(relay.url);
  await goTo(page, "Usage");
  const dialog = await openDialog(page, "Download by day");
  await submit(dialog, { "First day": "2027-01-02", "Last day": "2027-01-01" }, "Download CSV");
  await expect(field(dialog, "Last day")).toHaveAccessibleDescription(/before the first day/);
});

test("a password keeps its spaces, and can be shown", async ({ page, account, expectedRefusals }) => {
  const [email, password] = [`${unique("ada")}@example.com`, `  ${PASSWORD} `];
  await page.goto((await account.call("POST", "/v1/invitations", { email, role: "viewer" })).url);
  await expect(field(page, "Password")).toHaveAttribute("type", "password");
  await button(page, "Show password").click();
  await expect(field(page, "Password")).toHaveAttribute("type", "text");
  await submit(page, { Password: password }, "Continue");
  await signOut(page, email);

  expectedRefusals.push(401);
  await submit(page, { Email: email, Password: password.trim() }, "Sign in");
  await expect(page.getByRole("alert")).toBeVisible();
  await submit(page, { Password: password }, "Sign in");
  await expect(button(page, email)).toBeVisible();
});
