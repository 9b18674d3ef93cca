import { readFile } from "node:fs/promises";
import { expect, type Locator, type Page } from "@playwright/test";
import axe from "axe-core";

export const PASSWORD = "correct horse battery";

export const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });

export const field = (within: Page | Locator, label: string) => within.getByLabel(label, { exact: true });

export const goTo = (page: Page, name: string) =>
  page.getByRole("navigation").getByRole("link", { name, exact: true }).click();

export async function submit(within: Page | Locator, values: Record<string, string>, submitLabel: string) {
  for (const [label, value] of Object.entries(values)) await field(within, label).fill(value);
  await button(within, submitLabel).click();
}

export async function openDialog(page: Page, opener: string) {
  await button(page, opener).click();
  return page.getByRole("dialog");
}

/** Opens a dialog that only asks, and agrees. */
export async function confirm(page: Page, verb: string, question: string | RegExp) {
  const dialog = await openDialog(page, verb);
  await expect(dialog).toContainText(question);
  await button(dialog, verb).click();
  await expect(dialog).toBeHidden();
}

export async function setFilter(page: Page, label: string, value: string) {
  await field(page, label).fill(value);
  await field(page, label).blur();
}

/** Clicks, and gives the file that it downloads. */
export async function download(control: Locator) {
  const [file] = await Promise.all([control.page().waitForEvent("download"), control.click()]);
  const path = await file.path();
  return { path, text: await readFile(path, "utf8") };
}

export const toast = (page: Page) => page.locator(".toast");

export const region = (page: Page, name: string | RegExp) => page.getByRole("region", { name, exact: true });

/** Asserts that a moment is shown, whatever the words for it. */
export const expectTime = (within: Locator, at: string) =>
  expect(within.locator(`time[datetime="${at}"]`)).toBeVisible();

export async function acceptLink(page: Page, link: string, values: Record<string, string> = {}) {
  await page.goto(link);
  await submit(page, { ...values, Password: PASSWORD }, "Continue");
  await expect(page.getByRole("navigation").getByRole("link", { name: "Overview" })).toBeVisible();
}

export async function signOut(page: Page, email: string) {
  await button(page, email).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
}

export async function expectAccessible(page: Page, onlyRule?: string) {
  // Sending and compiling axe takes longer than most checks do, so a page keeps it until it is loaded again.
  if (await page.evaluate(() => !("axe" in window))) await page.evaluate(axe.source);
  const options: axe.RunOptions = { resultTypes: ["violations"], ...(onlyRule && { runOnly: [onlyRule] }) };
  const violations: axe.Result[] = await page.evaluate(
    async (options) => (await Reflect.get(window, "axe").run(options)).violations,
    options,
  );
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect.soft(serious.map(({ id, nodes }) => `${page.url()} ${id}: ${nodes[0]?.html}`)).toEqual([]);
}
