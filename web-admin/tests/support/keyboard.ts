import { expect, type Locator, type Page } from "@playwright/test";
import { button, field } from "./actions";

const MOST_TABS = 80;

/** Presses Tab until the control has the focus, and so fails if a keyboard cannot reach it. */
async function tabTo(control: Locator) {
  await expect(control).toBeVisible();
  const element = await control.elementHandle();
  for (let tabs = 0; tabs < MOST_TABS; tabs += 1) {
    if (await element?.evaluate((it) => it === document.activeElement)) return;
    await control.page().keyboard.press("Tab");
  }
  throw new Error(`Tab does not reach ${String(control)}`);
}

/** Uses the page with no pointer, and with no focus given by script. */
export function keyboardOf(page: Page) {
  async function activate(control: Locator, key = "Enter") {
    await tabTo(control);
    await page.keyboard.press(key);
  }
  return {
    activate,
    press: (name: string) => activate(button(page, name)),
    follow: (name: string) => activate(page.getByRole("link", { name, exact: true })),
    async type(label: string, text: string) {
      await activate(field(page, label), "ControlOrMeta+a");
      await page.keyboard.insertText(text);
    },
    submit: () => page.keyboard.press("Enter"),
  };
}
