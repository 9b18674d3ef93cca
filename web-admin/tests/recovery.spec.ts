import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect } from "@playwright/test";
import { expectAccessible, openDialog, submit } from "./support/actions";
import { test } from "./support/fixtures";

test("an endpoint's page says whether anything was missed, and why it cannot tell", async ({
  page,
  account,
  joinAs,
  expectedRefusals,
}) => {
  expectedRefusals.push(422);
  const missed = { id: "evt_missed", type: "invoice.paid", created: Math.floor(Date.now() / 1000) - 3600 };
  const stripe = createServer((request, response) => {
    const isAllowed = request.headers.authorization === "Bearer rk_right";
    response.writeHead(isAllowed ? 200 : 401).end(JSON.stringify({ data: [missed], has_more: false }));
  }).listen(0, "127.0.0.1");
  await once(stripe, "listening");
  await joinAs("developer", `/endpoints/${account.endpoint.id}`);

  let dialog = await openDialog(page, "Set up recovery");
  await dialog.getByText("More settings").click();
  const address = `http://127.0.0.1:${(stripe.address() as AddressInfo).port}`;
  await submit(
    dialog,
    { Credential: "whsec_wrong", "Types that it subscribes to": "invoice.*", "API address": address },
    "Save",
  );
  await expect(dialog.getByText("this is a webhook's signing secret")).toBeVisible();
  await submit(dialog, { Credential: "rk_wrong" }, "Save");
  await expect(page.getByText("The credential is wrong, or has been revoked.")).toBeVisible();

  await submit(await openDialog(page, "Change"), { Credential: "rk_right" }, "Save");
  await expect(page.getByText("0 events listed, none missing")).toBeVisible();
  dialog = await openDialog(page, "Check now");
  await submit(dialog, { "Since, in UTC": "2020-01-01" }, "Check");
  await expect(dialog.getByText("1 event listed, 1 recovered.")).toBeVisible();
  await dialog.getByRole("button", { name: "Done" }).click();
  await expectAccessible(page);

  const [event] = (await account.call("GET", "/v1/events")).data;
  await page.goto(`${account.url}/events/${event.id}`);
  await expect(page.getByText("Recovered from its provider")).toBeVisible();
  stripe.close();
});
