import { useState } from "react";
import type { Destination, Schemas } from "@/api/types";
import { AllOrSome } from "@/ui/AllOrSome";
import { Checkbox, Input, Section, Select } from "@/ui/fields";
import { Loaded } from "@/ui/states";
import { EventTypesField } from "../EventTypesField";
import { useEndpoints } from "../names";
import { AuthFields, HeaderFields } from "./credentials";
import { FilterField } from "./FilterField";
import { SIGNINGS } from "./settings";

const KINDS = [
  { id: "http", name: "HTTP: Hookstead posts to your app" },
  { id: "pull", name: "Pull: your app fetches events" },
];
const HINTS = {
  retries: "The waits between attempts, such as 5s, 1m, 2h.",
  key: "Only events that share it wait for each other.",
  version: "An older one is skipped.",
  signing: "Provider also signs as the provider does, so its SDK verifies each attempt.",
};

interface Props {
  destination?: Destination;
}

export function DestinationFields({ destination }: Props) {
  const [kind, setKind] = useState<Schemas["DestinationKind"]>(destination?.kind ?? "http");
  const chooseKind = (kind: string) => setKind(kind === "pull" ? "pull" : "http");
  const isHttp = kind === "http";
  return (
    <>
      <Input name="name" label="Name" required />
      {!destination && <Select name="kind" label="Kind" options={KINDS} onChange={(e) => chooseKind(e.target.value)} />}
      {isHttp && <Input name="url" label="URL" placeholder="https://app.example.com/webhooks" required />}
      {!destination && <Checkbox name="paused" label="Start paused, so that events wait" />}
      <Section title="Which events">
        <EndpointChoice destination={destination} />
        <EventTypesField others="not sent here" />
        <FilterField initial={destination?.filter} />
      </Section>
      <Section title="Retries and limits">
        <Input name="retry_schedule" label="Retry schedule" placeholder="Ten over three days" hint={HINTS.retries} />
        <Checkbox name="no_retries" label="Never retry" defaultChecked={destination?.retry_schedule.length === 0} />
        <Input
          name="backlog_alert_after"
          label="Alert when an event has waited"
          initial={destination ? undefined : "1h"}
          placeholder="Never"
        />
        {isHttp && <Pacing destination={destination} />}
      </Section>
      <Section title="Ordering">
        <Checkbox name="ordered" label="Deliver one at a time, in order" defaultChecked={!!destination?.ordering} />
        <div className="pair if-ticked">
          <Input name="ordering.key" label="Key" placeholder="/data/object/id" hint={HINTS.key} />
          <Input name="ordering.version" label="Version" placeholder="/created" hint={HINTS.version} />
        </div>
      </Section>
      <Section title={isHttp ? "Signing and authentication" : "Signing"}>
        <Select name="signing" label="Signing" options={SIGNINGS} hint={HINTS.signing} />
        {isHttp && <HeaderFields present={destination?.header_names ?? []} />}
        {isHttp && <AuthFields present={destination?.auth_type} />}
      </Section>
    </>
  );
}

function EndpointChoice({ destination }: Props) {
  const query = useEndpoints();
  const endpoints = query.data ?? [];
  // Saving must not drop an endpoint just because the list has not loaded it.
  const listed = new Set(endpoints.map(({ id }) => id));
  const unlisted = (destination?.endpoint_ids ?? []).filter((id) => !listed.has(id)).map((id) => ({ id, name: id }));
  return (
    <>
      <AllOrSome
        name="endpoint_ids"
        label="Endpoints"
        options={[...endpoints, ...unlisted]}
        initial={destination?.endpoint_ids}
      />
      <Loaded query={query}>{() => null}</Loaded>
    </>
  );
}

function Pacing({ destination }: Props) {
  const hasBreaker = !destination || Boolean(destination.breaker);
  return (
    <>
      <div className="pair">
        <Input name="timeout" label="Timeout" placeholder="15s" />
        <Input name="max_concurrency" label="Requests at once" placeholder="32" inputMode="numeric" />
        <Input name="rate_limit" label="Requests a second" placeholder="No limit" inputMode="decimal" />
      </div>
      <Checkbox
        name="has_breaker"
        label="Hold deliveries back while the receiver is down"
        defaultChecked={hasBreaker}
      />
      <div className="pair if-ticked">
        <Input name="breaker.failures" label="Failed events that mean down" placeholder="10" inputMode="numeric" />
        <Input name="breaker.after" label="Failing for at least" placeholder="30s" />
      </div>
    </>
  );
}
