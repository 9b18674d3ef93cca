import { defineConfig } from "@playwright/test";

const CROWDING = ["journey.spec.ts", "lists.spec.ts"];

export default defineConfig({
  testDir: "tests",
  // Each project starts a Hookstead of its own. The journey needs one that has no operator yet, and the long lists,
  // which run after it, would crowd the others' pages.
  projects: [
    { name: "alone", testMatch: CROWDING },
    { name: "features", testIgnore: CROWDING },
  ],
  workers: 1,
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
