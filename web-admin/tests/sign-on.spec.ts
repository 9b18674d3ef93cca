import { expect } from "@playwright/test";
import { button, field, goTo, openDialog, PASSWORD, submit } from "./support/actions";
import { test } from "./support/installation";
import { CLIENT } from "./support/provider";

const logIn = (page, email) => submit(page, { "Who are you?": email }, "Log in");
const overview = (page) => page.getByRole("navigation").getByRole("link", { name: "Overview" });

test("the installation's provider signs in whom an account has invited, under a rotated key too", async ({
  relay,
  provider,
  account,
  newVisitor,
}) => {
  await account.call("POST", "/v1/invitations", { email: "ada@example.com", role: "developer" });
  for (const email of ["ada@example.com", "ada@example.com", "stranger@example.com"]) {
    provider.register([`${relay.url}/sso`]);
    const page = await newVisitor();
    await page.goto(relay.url);
    await button(page, "Sign in with single sign-on").click();
    await logIn(page, email);
    if (email.startsWith("ada")) await expect(page).toHaveURL(`${relay.url}/accounts/${account.id}/overview`);
    else await expect(page.getByRole("alert")).toContainText("You have no invitation here");
    await page.close();
  }
  const { data: members } = await account.call("GET", "/v1/members");
  expect(members.map(({ email, role }) => [email, role])).toEqual([["ada@example.com", "developer"]]);
});

test("an admin sets up the account's own provider, tries it, and requires it", async ({
  page,
  relay,
  provider,
  account,
  joinAs,
  linkOf,
  newVisitor,
  expectedRefusals,
}) => {
  expectedRefusals.push(422, provider.url);
  const entrance = `${relay.url}/sso/${account.id}`;
  provider.register([entrance]);
  const elsewhere = await relay.asOperator("POST", "/v1/admin/accounts", {
    name: "Other",
    owner_email: "known@example.com",
  });
  await relay.asOperator("POST", "/v1/links/redeem", { token: await linkOf(elsewhere.invitation), password: PASSWORD });
  const admin = await joinAs("admin", "/sign-on");
  const dialog = await openDialog(page, "Set up");
  await expect(dialog).toContainText(entrance);
  await field(dialog, "Role of newcomers").selectOption("viewer");
  await submit(
    dialog,
    { Issuer: "http://127.0.0.1:9", "Client id": "relay", "Client secret": CLIENT.client_secret },
    "Save",
  );
  await expect(field(dialog, "Issuer")).toHaveAccessibleDescription(/connection refused/);
  await submit(dialog, { Issuer: provider.url }, "Save");

  const returning = page.waitForRequest((request) => request.url().startsWith(`${entrance}?code=`));
  await button(page, "Sign in through it").click();
  await logIn(page, admin);
  const answer = (await returning).url();
  await goTo(page, "Single sign-on");
  await field(await openDialog(page, "Edit"), "Require it, so that passwords do not open this account").check();
  await button(dialog, "Save").click();
  await expect(page.getByText("Do not open this account", { exact: true })).toBeVisible();
  expect(await account.call("GET", "/v1/sso")).toMatchObject({ required: true, default_role: "viewer" });

  const other = await newVisitor();
  await other.goto(answer);
  await expect(other.getByRole("alert")).toContainText("This browser did not begin this sign-in");
  // With a state of its own, the code that has been used is refused by the provider.
  const asking = other.waitForRequest((request) => request.url().startsWith(provider.url));
  await button(other, "Continue").click();
  const reused = new URL(answer);
  reused.searchParams.set("state", new URL((await asking).url()).searchParams.get("state"));
  await expect(field(other, "Who are you?")).toBeVisible();
  await other.goto(reused.href);
  await expect(other.getByRole("alert")).toContainText("invalid_grant");

  await other.goto(relay.url);
  await submit(other, { Email: admin, Password: PASSWORD }, "Sign in");
  await expect(other.getByText("This account requires its own single sign-on.")).toBeVisible();
  await button(other, "Sign in").click();
  await logIn(other, admin);
  await expect(overview(other)).toBeVisible();
  await other.close();

  for (const [email, isAdmitted] of [
    ["new@example.com", true],
    ["known@example.com", false],
  ]) {
    const visitor = await newVisitor();
    await visitor.goto(entrance);
    await button(visitor, "Continue").click();
    await logIn(visitor, email);
    if (isAdmitted) await expect(overview(visitor)).toBeVisible();
    else await expect(visitor.getByRole("alert")).toContainText("has a user already");
    await visitor.close();
  }
  const { data: members } = await account.call("GET", "/v1/members");
  expect(members.map(({ role }) => role)).toEqual(["viewer", "admin"]);
});
