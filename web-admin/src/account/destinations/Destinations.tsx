import { Link } from "wouter";
import { api, client, dataOf, PAGED } from "@/api/client";
import { count } from "@/lib/format";
import { Badge } from "@/ui/Badge";
import { reveal } from "@/ui/Copyable";
import { FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Card, Page } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { PagedTable } from "@/ui/Table";
import { Time } from "@/ui/Time";
import { useAccount, useRefresh } from "../access";
import { DestinationFields } from "./DestinationFields";
import { readDestination } from "./settings";

function create(entries: Entries) {
  const kind = entries.choice("kind", ["http", "pull"]);
  return dataOf(client.POST("/v1/destinations", { body: { kind, ...readDestination(entries, kind) } }));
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
      next={({ secret }) => reveal("signing secret", secret)}
    >
      <DestinationFields />
    </FormDialog>
  );
  return (
    <Page title="Destinations" about="The apps that events are relayed to." actions={may.configure && add}>
      <Card>
        <PagedTable
          query={destinations}
          empty={<Empty title="No destinations yet">Until there is one, events are stored and sent nowhere.</Empty>}
          columns={{
            Name: ({ id, name }) => <Link href={`/destinations/${id}`}>{name}</Link>,
            Health: ({ health }) => <Badge state={health.state} />,
            URL: ({ kind, url }) => <code className="muted">{kind === "pull" ? "Pulled by the app" : url}</code>,
            Backlog: ({ health }) => count(health.backlog),
            "Oldest pending": ({ health }) => <Time at={health.oldest_pending_at} />,
          }}
        />
      </Card>
    </Page>
  );
}
