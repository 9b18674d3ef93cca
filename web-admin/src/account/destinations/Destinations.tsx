import { api, client, dataOf } from "@/api/client";
import { PAGED } from "@/api/pages";
import { Badge } from "@/ui/Badge";
import { Clipped } from "@/ui/Clipped";
import { linkedName } from "@/ui/columns";
import { reveal } from "@/ui/Copyable";
import { FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Card, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty } from "@/ui/states";
import { useAccount, useRefresh } from "../access";
import { DestinationFields } from "./DestinationFields";
import { KIND_IDS, KINDS } from "./kinds";
import { readDestination } from "./settings";

/** Gives the signing secret only if it was made here. */
async function create(entries: Entries) {
  const [kind, secret] = [entries.choice("kind", KIND_IDS), entries.secret("secret") ?? undefined];
  const body = { kind, secret, paused: entries.checked("paused"), ...readDestination(entries, kind) };
  const made = await dataOf(client.POST("/v1/destinations", { body }));
  return secret ? null : made.secret;
}

export function Destinations() {
  const { may } = useAccount();
  const destinations = api.useInfiniteQuery("get", "/v1/destinations", {}, { ...PAGED, ...useRefresh() });
  const add = (
    <FormDialog
      opener="New destination"
      look="primary"
      title="New destination"
      submitLabel="Create"
      submit={create}
      next={(secret) => reveal("signing secret", secret)}
      done="The destination is made, and signs with your secret."
    >
      <DestinationFields />
    </FormDialog>
  );
  return (
    <Page
      title="Destinations"
      about="The apps, queues and buckets that events are relayed to."
      actions={may.configure && add}
    >
      <Card>
        <PagedTable
          query={destinations}
          empty={<Empty title="No destinations yet">Until there is one, events are stored and sent nowhere.</Empty>}
          columns={{
            Name: linkedName("/destinations"),
            Kind: { text: ({ kind }) => KINDS[kind].name },
            Health: ({ health }) => <Badge state={health.state} />,
            URL: ({ url }) => (
              <code className="muted">
                <Clipped text={url ?? "Pulled by the app"} />
              </code>
            ),
            Backlog: { figure: ({ health }) => health.backlog },
            "Oldest pending": { time: ({ health }) => health.oldest_pending_at },
          }}
        />
      </Card>
    </Page>
  );
}
