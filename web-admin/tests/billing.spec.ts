import { expect } from "@playwright/test";
import { button, download, field, goTo, openDialog, setFilter, submit } from "./support/actions";
import { eventually, test, unique } from "./support/fixtures";

test("an external id makes one account, whose month shows first deliveries apart from replays", async ({
  page,
  relay,
  account,
  receiver,
  joinAs,
  expectedRefusals,
}) => {
  const externalId = unique("cus");
  await account.sendTo(receiver);
  for (const type of ["first", "second"]) await account.publish({ id: type, type });
  await account.call("POST", "/v1/replays", { select: { type: "first" } });
  await eventually(() => receiver.accepted).toHaveLength(3);
  await joinAs("operator", `/accounts/${account.id}`);
  await submit(await openDialog(page, "Edit"), { "External id": externalId, Metadata: "region = eu" }, "Save");
  await expect(page.getByText("region=eu", { exact: true })).toBeVisible();

  await goTo(page, "Accounts");
  expectedRefusals.push(409);
  const dialog = await openDialog(page, "New account");
  await submit(dialog, { Name: "Twice", "External id": externalId }, "Create");
  await expect(field(dialog, "External id")).toHaveAccessibleDescription(/belongs to another account/);
  await button(dialog, "Cancel").click();
  await setFilter(page, "Search accounts", externalId);
  await expect(page.getByRole("table").getByRole("link")).toHaveText([account.name]);
  const found = await relay.asOperator("GET", `/v1/admin/accounts?external_id=${externalId}`);
  expect(found.data).toMatchObject([{ id: account.id, metadata: { region: "eu" } }]);

  await eventually(async () => (await account.call("GET", "/v1/account")).usage).toMatchObject({
    first_deliveries: 2,
    replays: 1,
  });
  await goTo(page, "Usage");
  const cells = page.getByRole("row", { name: externalId }).getByRole("cell");
  await expect(cells).toHaveText([account.name, externalId, "business", /./, "2", "2", "1", /B$/]);
  const [head, ...lines] = (await download(button(page, "Download the month"))).text
    .split(/\r?\n/)
    .map((line) => line.replaceAll('"', "").split(","));
  const row = Object.fromEntries(
    lines.find((line) => line.includes(externalId))?.map((cell, at) => [head[at], cell]) ?? [],
  );
  expect(row).toMatchObject({ plan: "business", events: "2", first_deliveries: "2", replays: "1" });
});
