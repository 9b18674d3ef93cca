import { useLocation } from "wouter";
import { api } from "@/api/client";
import { PAGED } from "@/api/pages";
import { Badge } from "@/ui/Badge";
import { linkedName } from "@/ui/columns";
import { Card, Page } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { PagedTable } from "@/ui/PagedTable";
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
            Name: linkedName("/endpoints"),
            Provider: { text: ({ provider }) => providerOf(provider)?.title ?? provider },
            Status: ({ provider, has_secret }) => (
              <Badge state={!has_secret && providerOf(provider)?.needs_secret ? "needs_secret" : "ready"} />
            ),
            "Event types": ({ event_types }) => event_types?.join(", ") ?? "All",
            Created: { time: (endpoint) => endpoint.created_at },
          }}
        />
      </Card>
    </Page>
  );
}
