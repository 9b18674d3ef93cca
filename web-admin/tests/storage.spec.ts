import { writeFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { goTo } from "./support/actions";
import { createAccount, eventually } from "./support/fixtures";
import { test } from "./support/installation";

test("an operator sees each node's spool, and its damage", async ({ page, relay, joinAs }) => {
  await writeFile(`${relay.home}/spool/0000000000000001-0.damaged`, "");
  await eventually(async () => (await relay.asOperator("GET", "/v1/admin/overview")).nodes[0].spool.damaged).toBe(1);
  await joinAs("operator");
  await expect(page.getByRole("region", { name: "Nodes" })).toContainText(/Empty\s*Damaged in 1 place/);
});

test("an operator sees what the installation and each account store", async ({ page, relay, joinAs }) => {
  const { id, name, call } = await createAccount(relay, { name: "Quiet" });
  await call("POST", "/v1/events", { type: "note", data: "a".repeat(100 * 1024) });
  const stored = async () => (await relay.asOperator("GET", `/v1/admin/accounts/${id}`)).storage;
  await eventually(stored).toMatchObject({ unpacked_events: 0, body_bytes: expect.closeTo(100 * 1024, -3) });

  await joinAs("operator");
  const card = page.getByRole("region", { name: "Storage" });
  await expect(card).toContainText(/Bodies as they arrived\d{3}(\.\d)? KiB/);
  await goTo(page, "Accounts");
  await expect(page.getByRole("columnheader", { name: "Stored" })).toBeVisible();
  await page.getByRole("link", { name }).click();
  await expect(page.getByRole("heading", { name, level: 1 })).toBeVisible();
  await expect(card).toContainText(/Bodies as they arrived100(\.\d)? KiB.*or 99%Still to be packed0 events/);
});
