import { Link, useLocation } from "wouter";
import { api, PAGED } from "@/api/client";
import { Badge } from "@/ui/Badge";
import { Card, Page } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { PagedTable } from "@/ui/Table";
import { Time } from "@/ui/Time";
import { useAccount } from "../access";
import { useProviders } from "../names";

export function Endpoints() {
  const { may } = useAccount();
  const [, navigate] = useLocation();
  const providers = useProviders().data?.data;
  const providerOf = (name: string) => providers?.find((provider) => provider.name === name);
  return (
    <Page
      title="Endpoints"
      about="The URLs that providers send webhooks to."
      actions={
        may.configure && (
          <button className="primary" onClick={() => navigate("/connect")}>
            New endpoint
          </button>
        )
      }
    >
      <Card>
        <PagedTable
          query={api.useInfiniteQuery("get", "/v1/endpoints", {}, PAGED)}
          empty={<Empty title="No endpoints yet">Make one for each provider that sends you webhooks.</Empty>}
          columns={{
            Name: ({ id, name }) => <Link href={`/endpoints/${id}`}>{name}</Link>,
            Provider: ({ provider }) => providerOf(provider)?.title,
            Status: ({ provider, has_secret }) => (
              <Badge state={!has_secret && providerOf(provider)?.needs_secret ? "needs_secret" : "ready"} />
            ),
            "Event types": ({ event_types }) => event_types?.join(", ") ?? "All",
            Created: (endpoint) => <Time at={endpoint.created_at} />,
          }}
        />
      </Card>
    </Page>
  );
}
