import { Link } from "wouter";
import { api, byId, client } from "@/api/client";
import type { Endpoint, Provider } from "@/api/types";
import { fieldLabel, plainly } from "@/api/wording";
import { inWords } from "@/lib/format";
import { Copyable } from "@/ui/Copyable";
import { Card, Facts, Page } from "@/ui/Page";
import { Loaded, Notice } from "@/ui/states";
import { Time } from "@/ui/Time";
import { WithCode } from "@/ui/WithCode";
import { useAccount, useRefresh } from "../access";
import { useProviders } from "../names";
import { OverlapNotice } from "../overlap";
import { EndpointActions } from "./EndpointActions";
import { Recovery } from "./Recovery";
import { senderName, SetupSteps } from "./SetupSteps";
import { describeSplit } from "./split";

export function EndpointDetail({ id }: { id: string }) {
  const { may } = useAccount();
  const providers = useProviders().data?.data;
  return (
    <Loaded query={api.useQuery("get", "/v1/endpoints/{id}", byId(id), useRefresh())}>
      {(endpoint) => {
        const provider = providers?.find(({ name }) => name === endpoint.provider);
        return (
          <Page
            title={endpoint.name}
            parent={{ name: "Endpoints", href: "/endpoints" }}
            actions={may.configure && provider && <EndpointActions endpoint={endpoint} provider={provider} />}
          >
            {endpoint.warnings.map((warning) => (
              <Notice key={warning} tone="warn">
                {plainly(warning)}
              </Notice>
            ))}
            <Overlaps endpoint={endpoint} />
            <div className="columns">
              <Card
                title="Settings"
                actions={
                  <>
                    <Link href={`/events?endpoint_id=${id}`}>Its events</Link>·
                    <Link href={`/rejections?endpoint_id=${id}`}>Its rejections</Link>·
                    <Link href={`/duplicates?endpoint_id=${id}`}>Its duplicates</Link>
                  </>
                }
              >
                <Facts
                  facts={{
                    Id: <Copyable name="id" text={id} />,
                    Provider: provider?.title,
                    "Secret set": (
                      <Time
                        at={endpoint.secret_set_at}
                        otherwise={provider?.publishes_keys ? "It needs none" : "No secret"}
                      />
                    ),
                    ...verificationFacts(endpoint),
                    "Event types": endpoint.event_types?.join(", ") ?? "All",
                    "Type from": endpoint.type_from ? (
                      <code>{JSON.stringify(endpoint.type_from)}</code>
                    ) : (
                      "The usual place"
                    ),
                    "More headers to relay": endpoint.forward_headers?.join(", ") ?? "None",
                    Reply: endpoint.reply ? <code>{JSON.stringify(endpoint.reply)}</code> : "The usual one",
                    Batches: describeSplit(endpoint),
                    "Allowed addresses": endpoint.allowed_addresses?.join(", ") ?? "Any",
                    "Dedup key": endpoint.dedup.key ? (
                      <code>{JSON.stringify(endpoint.dedup.key)}</code>
                    ) : (
                      <WithCode text={usualKey(endpoint, provider) ?? "None"} />
                    ),
                    "Dedup scope": inWords(endpoint.dedup.scope),
                    "Stale events": inWords(endpoint.stale_events),
                    "Silence alert": endpoint.silence_alert_after ?? "Never",
                    Created: <Time at={endpoint.created_at} />,
                  }}
                />
              </Card>
              {provider && (
                <Card title={`Set up ${senderName(provider)}`}>
                  <div className="padded stack">
                    <SetupSteps endpoint={endpoint} provider={provider} />
                  </div>
                </Card>
              )}
            </div>
            {provider && <Recovery endpoint={endpoint} sender={provider.title} />}
          </Page>
        );
      }}
    </Loaded>
  );
}

function usualKey({ split }: Endpoint, provider?: Provider) {
  const ofItems = split === true ? provider?.batch?.dedup_key : split ? split.id : undefined;
  return ofItems ? `Of each item: ${ofItems}` : provider?.dedup_key;
}

const verificationFacts = ({ verification }: Endpoint) =>
  Object.fromEntries(
    Object.entries(verification).map(([name, value]) => [fieldLabel(name), <code>{[value].flat().join(", ")}</code>]),
  );

function Overlaps({ endpoint: { id, old_secret, old_url } }: { endpoint: Endpoint }) {
  const end = (only: "secret" | "url") => () =>
    client.POST("/v1/endpoints/{id}/end-overlap", { ...byId(id), body: { only } });
  return (
    <>
      {old_secret && (
        <OverlapNotice of="secret" {...old_secret} end={end("secret")}>
          Requests that are signed with it will be rejected.
        </OverlapNotice>
      )}
      {old_url && (
        <OverlapNotice of="URL" {...old_url} end={end("url")}>
          Requests to it will be refused, and not kept.
        </OverlapNotice>
      )}
    </>
  );
}
