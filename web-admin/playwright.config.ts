import { defineConfig } from "@playwright/test";

const APART = ["journey.spec.ts", "layout.spec.ts", "lists.spec.ts"];

export default defineConfig({
  testDir: "tests",
  // Each worker of a project starts a Hookstead of its own. The journey needs one that has no operator yet, the layout's
  // account must be on every first page, and the long lists would crowd the others. These three run in that order.
  projects: [
    // The longest comes first, so that no worker is left with it alone at the end.
    { name: "views", testMatch: "views.spec.ts" },
    { name: "apart", testMatch: APART },
    { name: "features", testIgnore: [...APART, "views.spec.ts"] },
  ],
  // Much of a test is waiting for the relay or for a refresh, which a second worker fills.
  workers: 2,
  forbidOnly: true,
  timeout: 120_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  use: {
    actionTimeout: 15_000,
    locale: "en-US",
    timezoneId: "Europe/Berlin",
    viewport: { width: 1280, height: 800 },
    reducedMotion: "reduce",
    launchOptions: { executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" },
  },
});
