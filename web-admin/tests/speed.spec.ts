import { statSync } from "node:fs";
import { expect } from "@playwright/test";
import { button } from "./support/actions";
import { test } from "./support/fixtures";

test("the first load, charts included, is under 300 kB", async ({ page, joinAs }) => {
  await joinAs("viewer");
  await expect(page.getByRole("img", { name: /^Requests/ })).toBeVisible();
  const sizes = await page.evaluate(() =>
    performance
      .getEntries()
      .flatMap((entry) => (entry instanceof PerformanceResourceTiming ? [entry.transferSize] : [])),
  );
  const total = sizes.reduce((sum, size) => sum + size);
  console.log(`First load: ${total} bytes`);
  expect(total).toBeGreaterThan(50_000);
  expect(total).toBeLessThan(300_000);
});

test("a 25 MiB body is drawn in part, and downloads whole", async ({ page, account, joinAs }) => {
  const event = { id: "evt_1", type: "report.ready", rows: "" };
  event.rows = "0123456 ".repeat(25 << 17).slice(JSON.stringify(event).length);
  await account.publish(event);
  await joinAs("developer", "/events");
  await page.getByRole("link", { name: "report.ready" }).click();
  await expect(page.getByText("This is the first 128 KiB")).toBeVisible();
  expect(await page.locator("pre").evaluate((body) => body.textContent?.length)).toBe(128 << 10);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  expect(statSync(await download.path()).size).toBe(25 << 20);
});
