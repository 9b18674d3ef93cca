import { gzipSync } from "node:zlib";
import { expect } from "@playwright/test";
import { button, field, goTo, openDialog, submit } from "./support/actions";
import { test } from "./support/fixtures";

test("an admin adds a key, an invitation, a channel and a pull destination", async ({ page, receiver, joinAs }) => {
  await joinAs("admin");
  const additions = [
    { view: "API keys", opener: "New key", values: { Name: "Deploys" }, verb: "Create", shown: "hsk_" },
    { view: "Members", opener: "Invite", values: { Email: "new@example.com" }, verb: "Invite", shown: "/link#" },
    {
      view: "Alerts",
      opener: "New channel",
      kind: "webhook",
      values: { Name: "Pager", URL: receiver.url },
      verb: "Create",
      shown: "whsec_",
    },
    {
      view: "Destinations",
      opener: "New destination",
      kind: "pull",
      values: { Name: "Batch" },
      verb: "Create",
      shown: "whsec_",
    },
  ];
  for (const { view, opener, kind, values, verb, shown } of additions) {
    await goTo(page, view);
    const dialog = await openDialog(page, opener);
    if (kind) await field(dialog, "Kind").selectOption(kind);
    await submit(dialog, values, verb);
    await expect(dialog).toContainText(shown);
    await button(dialog, "Done").click();
    await expect(page.getByRole("cell", { name: Object.values(values)[0], exact: true })).toBeVisible();
  }
});

test("a form is shown as fields, a crowded body as plain text, and other bytes as a download", async ({
  page,
  account,
  joinAs,
}) => {
  const { url } = await account.call("POST", "/v1/endpoints", { name: "Anything", provider: "none" });
  async function open(request: RequestInit) {
    const { event_id } = await (await fetch(url, { method: "POST", ...request })).json();
    await page.goto(`${account.url}/events/${event_id}`);
  }
  await joinAs("developer");
  await open({
    headers: { "content-type": "application/x-www-form-urlencoded", "content-encoding": "gzip" },
    body: gzipSync("text=caf%C3%A9+au+lait"),
  });
  await expect(page.getByRole("cell", { name: "café au lait" })).toBeVisible();
  await open({ headers: { "content-type": "application/x-www-form-urlencoded" }, body: "a=1&".repeat(30_000) });
  await expect(page.locator("pre")).toContainText("a=1&a=1&");
  await open({ body: JSON.stringify(Array(60_000).fill(1)) });
  await expect(page.locator("pre")).toContainText("[1,1,");
  await expect(page.locator("pre > span")).toHaveCount(0);
  await open({ body: Uint8Array.of(0xff, 0xfe) });
  await expect(page.getByText("This body is not text")).toBeVisible();
});
