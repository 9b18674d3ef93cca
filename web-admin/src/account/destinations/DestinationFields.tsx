import { Fragment, useState } from "react";
import type { Destination, DestinationKind } from "@/api/types";
import { AllOrSome } from "@/ui/AllOrSome";
import { Checkbox, Input, Section, Select } from "@/ui/fields";
import { Loaded } from "@/ui/states";
import { EventTypesField } from "../EventTypesField";
import { useEndpoints } from "../names";
import { EnvInForm } from "../scripts/EnvFields";
import { BrokerFields } from "./brokers";
import { AuthFields, HeaderFields } from "./credentials";
import { FilterField } from "./FilterField";
import { KIND_IDS, KINDS } from "./kinds";
import { RetryFields } from "./RetryFields";
import { defaultsOf, SIGNINGS } from "./settings";
import { OwnSecretField } from "./signingSecret";
import { TlsFields } from "./tls";

const KIND_OPTIONS = KIND_IDS.map((id) => ({ id, name: `${KINDS[id].name}: ${KINDS[id].about}` }));
const HINTS = {
  giveUp: "Statuses that fail a delivery at once, such as 400, 420-428 or 4xx.",
  delay: "From an event’s arrival to its first attempt, such as 30s.",
  debounceKey: "A JSON pointer. With ordering, use the same key.",
  wait: "How long an event waits for a newer one.",
  maxWait: "Counted from the first event of a burst.",
  key: "Only events that share it wait for each other.",
  version: "An older one is skipped.",
  signing: "Provider also signs as the provider does, so its SDK verifies each attempt.",
};

interface Props {
  destination?: Destination;
}

export function DestinationFields({ destination }: Props) {
  const [kind, setKind] = useState<DestinationKind>(destination?.kind ?? "http");
  const chooseKind = (chosen: string) => setKind(KIND_IDS.find((id) => id === chosen) ?? "http");
  const { url } = KINDS[kind];
  const [isHttp, isPull] = [kind === "http", kind === "pull"];
  const auth = <AuthFields kind={kind} present={destination?.auth_type} />;
  const envNames = destination?.transform?.env_names ?? [];
  return (
    <>
      <Input name="name" label="Name" required />
      {!destination && (
        <Select name="kind" label="Kind" options={KIND_OPTIONS} onChange={(event) => chooseKind(event.target.value)} />
      )}
      {url && <Input name="url" label="URL" placeholder={url.example} hint={url.hint} required />}
      {!isHttp && !isPull && (
        <Fragment key={kind}>
          <BrokerFields kind={kind} present={destination} />
          {auth}
        </Fragment>
      )}
      {!destination && <Checkbox name="paused" label="Start paused, so that events wait" />}
      <Section title="Which events">
        <EndpointChoice destination={destination} />
        <EventTypesField others="not sent here" />
        <FilterField initial={destination?.filter} />
      </Section>
      <Section title="Retries and limits">
        <RetryFields schedule={destination?.retry_schedule} />
        {isHttp && <Input name="give_up_on" label="Give up on" placeholder="No status" hint={HINTS.giveUp} />}
        <Input
          name="backlog_alert_after"
          label="Alert when an event has waited"
          initial={destination ? undefined : "1h"}
          placeholder="Never"
        />
        {!isPull && <Pacing destination={destination} kind={kind} />}
      </Section>
      <Section title="Delay and debounce">
        <Input name="delay" label="Delay" placeholder="None" hint={HINTS.delay} />
        <Checkbox
          name="debounced"
          label="Send only the newest of a burst of events"
          defaultChecked={!!destination?.debounce}
        />
        <div className="stack if-ticked">
          <Input name="debounce.key" label="Debounce key" placeholder="/data/object/id" hint={HINTS.debounceKey} />
          <div className="pair">
            <Input name="debounce.wait" label="Wait" placeholder="10s" hint={HINTS.wait} />
            <Input name="debounce.max_wait" label="Longest wait" placeholder="An hour more" hint={HINTS.maxWait} />
          </div>
        </div>
      </Section>
      <Section title="Ordering">
        <Checkbox name="ordered" label="Deliver one at a time, in order" defaultChecked={!!destination?.ordering} />
        <div className="pair if-ticked">
          <Input name="ordering.key" label="Key" placeholder="/data/object/id" hint={HINTS.key} />
          <Input name="ordering.version" label="Version" placeholder="/created" hint={HINTS.version} />
        </div>
      </Section>
      <Section title={isHttp ? "Signing and authentication" : isPull ? "Signing" : "Signing and headers"}>
        <Select name="signing" label="Signing" options={SIGNINGS} hint={HINTS.signing} />
        {!destination && <OwnSecretField />}
        {!isPull && <HeaderFields present={destination?.header_names ?? []} />}
        {isHttp && auth}
      </Section>
      {!isPull && (
        <Section title="TLS certificates">
          <TlsFields present={destination?.tls} />
        </Section>
      )}
      {!isPull && envNames.length > 0 && (
        <Section title="The script’s secrets">
          <EnvInForm storedNames={envNames} />
        </Section>
      )}
    </>
  );
}

function EndpointChoice({ destination }: Props) {
  const query = useEndpoints();
  const endpoints = query.data ?? [];
  // Saving must not drop an endpoint just because the list has not loaded it.
  const listed = new Set(endpoints.map(({ id }) => id));
  const unlisted = (destination?.endpoint_ids ?? [])
    .filter((id) => !listed.has(id))
    .map((id) => ({ id, name: "An endpoint that is not loaded" }));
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

function Pacing({ destination, kind }: Props & { kind: DestinationKind }) {
  const hasBreaker = !destination || Boolean(destination.breaker);
  return (
    <>
      <div className="pair">
        <Input name="timeout" label="Timeout" placeholder={defaultsOf(kind).timeout} />
        <Input
          name="max_concurrency"
          label="Requests at once"
          placeholder={String(defaultsOf(kind).max_concurrency)}
          inputMode="numeric"
        />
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
