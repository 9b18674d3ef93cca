import { expect } from "@playwright/test";
import { button, PASSWORD } from "./support/actions";
import { eventually, SECRET, test, unique } from "./support/fixtures";
import { keyboardOf } from "./support/keyboard";
import { sendAsStripe } from "./support/traffic";

test("a customer joins, connects a provider, mends a secret, replays and erases by keyboard", async ({
  page,
  relay,
  receiver,
}) => {
  const keys = keyboardOf(page);
  const { id, invitation } = await relay.asOperator("POST", "/v1/admin/accounts", {
    name: "Keys",
    owner_email: `${unique("keys")}@example.com`,
  });
  await page.goto(invitation.url);
  await keys.type("Password", PASSWORD);
  await keys.submit();

  await keys.type("Find a provider", "stripe");
  await keys.submit();
  await keys.press("Create endpoint");
  await keys.type("URL", `${receiver.url}/webhooks`);
  await keys.submit();
  const url = await page.getByText(/\/in\//).innerText();
  await keys.type("Secret", "whsec_mistyped");
  await keys.submit();
  await expect(page.getByText("Waiting for the first event")).toBeVisible();
  expect(await sendAsStripe(url, SECRET, '{"id":"evt_1","type":"invoice.paid"}')).toBe(401);

  await keys.follow("Fix it");
  await keys.press("Fix and retry");
  await keys.type("Correct secret", SECRET);
  await keys.submit();
  await keys.press("Use this secret");
  await keys.press("Done");
  await eventually(() => receiver.accepted).toHaveLength(1);

  await keys.follow("Events");
  await keys.activate(page.getByRole("row", { name: /invoice.paid/ }).getByRole("checkbox"), "Space");
  await keys.press("Replay");
  await keys.press("Count first");
  await keys.press("Replay 1 event");
  await keys.press("Done");
  await expect(button(page, "Replay")).toBeFocused();
  await eventually(() => receiver.accepted).toHaveLength(2);

  await keys.follow("invoice.paid");
  await expect(page.getByRole("heading", { name: "invoice.paid" })).toBeVisible();
  await keys.press("Erase");
  await keys.press("Count first");
  await keys.press("Erase 1 event");
  await eventually(
    async () => (await relay.asOperator("GET", "/v1/events", undefined, id)).data[0].erased_at,
  ).not.toBeNull();
});

test("an operator signs in, makes an account and suspends it by keyboard", async ({ page, relay }) => {
  const [keys, email, name] = [keyboardOf(page), `${unique("keys")}@example.com`, unique("Shop")];
  const invitation = await relay.asOperator("POST", "/v1/admin/invitations", { email });
  await relay.asOperator("POST", "/v1/links/redeem", { token: invitation.url, password: PASSWORD });
  await page.goto(relay.url);
  await keys.type("Email", email);
  await keys.type("Password", PASSWORD);
  await keys.submit();

  await keys.follow("Accounts");
  await keys.press("New account");
  await keys.type("Name", name);
  await keys.submit();
  await keys.press("Done");
  await keys.follow(name);
  await keys.press("Suspend");
  await keys.activate(button(page.getByRole("dialog"), "Suspend"));
  await expect(button(page, "Resume")).toBeFocused();
  expect((await relay.asOperator("GET", `/v1/admin/accounts?q=${name}`)).data).toMatchObject([{ suspended: true }]);
});
