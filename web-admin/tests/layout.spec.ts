import { expect } from "@playwright/test";
import { goTo, PASSWORD } from "./support/actions";
import { createAccount, eventually, test } from "./support/fixtures";
import { sendAsStripe } from "./support/traffic";

test("a very long name breaks no table at 1280 px", async ({ page, relay, receiver, joinAs }) => {
  const long = (start: string, length = 100) => start.padEnd(length, "w");
  const plan = long("plan", 40);
  await relay.asOperator("POST", "/v1/admin/plans", { name: plan, event_retention: "30d" });
  const account = await createAccount(relay, { name: long("Account"), external_id: long("cus"), plan });
  const { call } = account;
  const email = `${long("mail", 60)}@${long("host", 60)}.example.com`;
  const invitation = await call("POST", "/v1/invitations", { email, role: "admin" });
  await relay.asOperator("POST", "/v1/links/redeem", { token: invitation.url, password: PASSWORD });
  await call("POST", "/v1/invitations", { email: `x${email}`, role: "admin" });
  await call("PATCH", `/v1/endpoints/${account.endpoint.id}`, { name: long("Endpoint"), event_types: [long("type")] });
  await account.sendTo(receiver, {
    name: long("Destination"),
    url: `${receiver.url}/${long("path")}`,
    retry_schedule: [],
  });
  await call("POST", "/v1/alert-channels", { name: long("Channel"), kind: "webhook", url: receiver.url });
  const { key } = await call("POST", "/v1/api-keys", { name: long("Key"), role: "admin" });
  for (const amount of [1, 2]) await account.publish({ id: long("evt"), type: long("type"), amount });
  await sendAsStripe(account.endpoint.url, "whsec_wrong", "{}");
  const job = { select: {}, dry_run: true, reference: long("Reference") };
  await fetch(`${relay.url}/v1/replays`, {
    method: "POST",
    headers: { authorization: `Bearer ${key}` },
    body: JSON.stringify(job),
  });
  await relay.asOperator("POST", "/v1/admin/replays", { ...job, plan });
  await eventually(async () => (await call("GET", "/v1/alerts")).data.map(({ kind }) => kind)).toContain(
    "delivery_failed",
  );

  async function expectToFit(views: string[]) {
    for (const view of views) {
      await goTo(page, view);
      await expect(page.getByRole("heading", { level: 1 })).toHaveText(view);
      await expect(page.locator(".loading")).toHaveCount(0);
      await expect(page.getByRole("cell", { name: /w{20}/ }).first()).toBeVisible();
      const overflows = await page
        .locator("html, .table")
        .evaluateAll((all) => all.map((it) => it.scrollWidth - it.clientWidth));
      expect.soft(Math.max(...overflows), view).toBe(0);
    }
  }
  await joinAs("operator", "/plans");
  await expectToFit([
    "Plans",
    "Alerts",
    "Failing destinations",
    "Jobs",
    "Accounts",
    "Usage",
    "Operators and users",
    "Audit log",
    "Overview",
  ]);
  await page.goto(`${account.url}/events`);
  await expectToFit([
    "Events",
    "Rejections",
    "Duplicates",
    "Alerts",
    "Jobs",
    "Endpoints",
    "Destinations",
    "Members",
    "API keys",
    "Audit log",
    "Overview",
  ]);
});
