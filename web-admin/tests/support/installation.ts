import { test as base } from "./fixtures";
import { type MailServer, startMailServer } from "./mail";
import { CLIENT, startProvider } from "./provider";
import { startRelay } from "./relay";

/** One relay has the features that are off by default, since each start takes seconds. */
export const test = base.extend<object, { provider: Awaited<ReturnType<typeof startProvider>>; mail: MailServer }>({
  provider: [
    async ({}, use) => {
      const provider = await startProvider();
      await use(provider);
      provider.stop();
    },
    { scope: "worker" },
  ],
  mail: [
    async ({}, use) => {
      const mail = await startMailServer();
      await use(mail);
      await mail.stop();
    },
    { scope: "worker" },
  ],
  linkOf: ({ mail }, use) => use(({ email }) => mail.linkFor(email)),
  relay: [
    async ({ provider, mail }, use) => {
      const relay = await startRelay({
        hasSpool: true,
        flags: [
          "--pack-after=1s",
          ...mail.flags,
          `--oidc-issuer=${provider.url}`,
          `--oidc-client-id=${CLIENT.client_id}`,
        ],
        env: { HOOKSTEAD_OIDC_CLIENT_SECRET: CLIENT.client_secret },
      });
      await use(relay);
      await relay.stop();
    },
    { scope: "worker", timeout: 90_000 },
  ],
});
