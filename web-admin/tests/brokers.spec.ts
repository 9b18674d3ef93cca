import { expect } from "@playwright/test";
import { button, field, goTo, openDialog, submit } from "./support/actions";
import { test } from "./support/fixtures";

// Nothing listens on this port. The brokers themselves are tested in tests/brokers.
const HOST = "127.0.0.1:9";
const AWS_KEY = { "Access key id": "AKIAEXAMPLE", "Secret access key": "hidden" };

const FORMS = [
  {
    kind: "sqs",
    typed: { URL: `http://${HOST}/123456789012/events`, Region: "eu-west-1", ...AWS_KEY },
    stored: { auth_type: "aws", settings: { region: "eu-west-1" } },
  },
  {
    kind: "s3",
    typed: { URL: `http://${HOST}/events`, Prefix: "{date}/", ...AWS_KEY },
    stored: { auth_type: "aws", settings: { prefix: "{date}/" } },
  },
  {
    kind: "amqp",
    typed: { URL: `amqp://shop:hidden@${HOST}/`, Exchange: "events" },
    stored: { auth_type: "basic", settings: { exchange: "events" } },
  },
  {
    kind: "redis",
    typed: { URL: `redis://${HOST}`, Stream: "events", "Maximum length": "1000" },
    stored: { auth_type: null, settings: { stream: "events", max_length: 1000 } },
  },
];

test("each broker's form saves its own settings", async ({ page, account, joinAs }) => {
  await joinAs("developer");
  for (const { kind, typed, stored } of FORMS) {
    await goTo(page, "Destinations");
    const dialog = await openDialog(page, "New destination");
    await field(dialog, "Kind").selectOption(kind);
    await submit(dialog, { Name: kind, ...(typed as object) }, "Create");
    await button(dialog, "Done").click();
    const { data } = await account.call("GET", "/v1/destinations");
    expect(data.find(({ name }: { name: string }) => name === kind)).toMatchObject({ kind, ...stored });
  }
});

test("a broker's login is asked for again when its host changes", async ({ page, account, joinAs }) => {
  const settings = { exchange: "events", routing_key: "" };
  const created = { name: "Bus", kind: "amqp", url: `amqp://shop:hidden@${HOST}/`, settings };
  const { id } = await account.call("POST", "/v1/destinations", created);
  await joinAs("developer", `/destinations/${id}`);
  const dialog = await openDialog(page, "Edit");
  await submit(dialog, { URL: "amqp://127.0.0.2:9/" }, "Save");
  await expect(field(dialog, "Authentication")).toHaveAccessibleDescription(/enter it again/);
  await submit(dialog, { URL: `amqp://${HOST}/`, Exchange: "orders" }, "Save");
  await expect(dialog).toBeHidden();
  const saved = await account.call("GET", `/v1/destinations/${id}`);
  expect(saved).toMatchObject({ auth_type: "basic", settings: { exchange: "orders", routing_key: "" } });
});

test("a delay, a debounce and statuses to give up on are saved", async ({
  page,
  account,
  joinAs,
  expectedRefusals,
}) => {
  const { id } = await account.call("POST", "/v1/destinations", { name: "App", url: `https://${HOST}/` });
  await joinAs("developer", `/destinations/${id}`);
  const dialog = await openDialog(page, "Edit");
  for (const section of await dialog.locator("summary").all()) await section.click();
  await field(dialog, "Send only the newest of a burst of events").check();
  const typed = { Delay: "30s", "Debounce key": "/id", Wait: "10s", "Give up on": "400, 420-428" };

  expectedRefusals.push(422);
  await submit(dialog, { ...typed, "CA certificate": "not a certificate" }, "Save");
  await expect(field(dialog, "CA certificate")).toHaveAccessibleDescription(/PEM/);
  await submit(dialog, { "CA certificate": "" }, "Save");
  await expect(page.getByText("By /id, for 10s")).toBeVisible();
  const saved = await account.call("GET", `/v1/destinations/${id}`);
  expect(saved).toMatchObject({ delay: "30s", give_up_on: [400, "420-428"] });
});
