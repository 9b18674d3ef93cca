import { expect, type Page } from "@playwright/test";
import { button, expectAccessible, goTo, openDialog, signOut, submit } from "./support/actions";
import { test } from "./support/fixtures";

test.use({ relayOptions: { flags: ["--demo"] } });

const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 375, height: 800 };

const LARGEST_DIALOGS: Record<string, string> = { Endpoints: "Edit", Destinations: "Edit", Accounts: "Override" };

/** Checks the view in both themes and at phone width. With `SCREENSHOTS` set to a folder, it also keeps each look. */
async function inspect(page: Page, name: string) {
  const keep = (look: string) =>
    process.env.SCREENSHOTS &&
    page.screenshot({
      path: `${process.env.SCREENSHOTS}/${name}-${look}.png`,
      caret: "initial",
      fullPage: !name.includes("dialog"),
    });
  await expect(page.locator("h1")).toBeVisible();
  await expect(page.locator(".loading")).toHaveCount(0);
  await expectAccessible(page);
  await keep("light");
  await page.emulateMedia({ colorScheme: "dark" });
  await expectAccessible(page, "color-contrast");
  await keep("dark");
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(PHONE);
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth), name).toBe(PHONE.width);
  await keep("phone");
  await page.setViewportSize(DESKTOP);
}

/** Each view's name in the navigation, and the link in it that leads to a view of details. */
async function tour(page: Page, area: string, views: Record<string, string | null>) {
  for (const [view, detail] of Object.entries(views)) {
    const name = `${area}-${view.toLowerCase().replaceAll(" ", "-")}`;
    await goTo(page, view);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(view);
    await inspect(page, name);
    if (!detail) continue;
    await page.getByRole("link", { name: detail }).first().click();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(detail);
    await inspect(page, `${name}-detail`);
    const opener = LARGEST_DIALOGS[view];
    if (!opener) continue;
    for (const section of await (await openDialog(page, opener)).locator("summary").all()) await section.click();
    await inspect(page, `${name}-dialog`);
    await page.keyboard.press("Escape");
    if (view !== "Destinations") continue;
    await page.getByRole("link", { name: "Script" }).click();
    await expect(page.getByRole("region", { name: "Output" })).toContainText("POST");
    await inspect(page, `${name}-script`);
  }
}

// Each view takes seconds to check, so a customer's are divided between several tests.
test.describe("a customer's views are accessible, in both themes, and fit a phone", () => {
  test.beforeEach(async ({ page, relay }) => {
    await page.goto(relay.url);
    await submit(page, { Email: relay.demo.email, Password: relay.demo.password }, "Sign in");
  });

  test("traffic", ({ page }) =>
    tour(page, "account", {
      Overview: null,
      Events: "charge.refunded",
      Rejections: null,
      Duplicates: null,
      Alerts: null,
      Jobs: null,
    }));

  test("endpoints and destinations", ({ page }) =>
    tour(page, "account", { Endpoints: "Payments", Destinations: "Warehouse" }));

  test("settings, the first run and signing in", async ({ page, relay }) => {
    await tour(page, "account", { "Plan and usage": null, Members: null, "API keys": null, "Audit log": null });
    await page.goto(page.url().replace("audit-log", "connect"));
    await inspect(page, "first-run");
    await page.goto(`${relay.url}/profile`);
    await inspect(page, "profile");
    await signOut(page, relay.demo.email);
    await expect(button(page, "Sign in")).toBeVisible();
    await inspect(page, "sign-in");
  });
});

test.describe("an operator's views are too", () => {
  test.beforeEach(({ joinAs }) => joinAs("operator"));

  test("traffic", ({ page }) =>
    tour(page, "operator", { Overview: null, Alerts: null, "Failing destinations": null, Jobs: null }));

  test("accounts and people", ({ page }) =>
    tour(page, "operator", {
      Accounts: "Demo shop",
      Plans: null,
      Usage: null,
      "Operators and users": null,
      "Audit log": null,
    }));
});
