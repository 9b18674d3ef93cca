import { useState } from "react";
import type { Destination, Schemas } from "@/api/types";
import { AllOrSome, Checkbox, CodeInput, Input, Section, Select } from "@/ui/fields";
import { useEndpoints } from "../names";
import { FilterField } from "./FilterField";
import { SIGNINGS } from "./settings";

const KINDS = [
  { id: "http", name: "HTTP: Hookstead posts to your app" },
  { id: "pull", name: "Pull: your app fetches events" },
];
const AUTH_TYPES = ["none", "basic", "bearer", { id: "oauth2", name: "OAuth 2 client credentials" }];

interface Props {
  destination?: Destination;
}

export function DestinationFields({ destination }: Props) {
  const [kind, setKind] = useState<Schemas["DestinationKind"]>(destination?.kind ?? "http");
  const endpoints = useEndpoints().data?.data ?? [];
  // Saving must not drop an endpoint just because the list has not loaded it.
  const unlisted = destination?.endpoint_ids?.filter((id) => !endpoints.some((endpoint) => endpoint.id === id)) ?? [];
  return (
    <>
      <Input name="name" label="Name" initial={destination?.name} required />
      {!destination && (
        <Select
          name="kind"
          label="Kind"
          options={KINDS}
          onChange={(event) => setKind(event.target.value === "pull" ? "pull" : "http")}
        />
      )}
      {kind === "http" && (
        <Input
          name="url"
          label="URL"
          initial={destination?.url}
          placeholder="https://app.example.com/webhooks"
          required
        />
      )}
      <Section title="Which events">
        <AllOrSome
          name="endpoint_ids"
          label="Endpoints"
          options={[...endpoints, ...unlisted]}
          initial={destination?.endpoint_ids}
        />
        <Input
          name="event_types"
          label="Event types"
          initial={destination?.event_types?.join(", ")}
          placeholder="All"
          hint="Such as invoice.*, charge.failed"
        />
        <FilterField initial={destination?.filter} />
      </Section>
      <Section title="Retries and limits">
        <Input
          name="retry_schedule"
          label="Retry schedule"
          initial={destination?.retry_schedule.join(", ")}
          placeholder="Ten retries over three days"
          hint="The waits between attempts, such as 5s, 1m, 2h"
        />
        <Checkbox name="no_retries" label="Never retry" defaultChecked={destination?.retry_schedule.length === 0} />
        <Input
          name="backlog_alert_after"
          label="Alert when an event has waited"
          initial={destination ? destination.backlog_alert_after : "1h"}
          placeholder="Never"
        />
        {kind === "http" && <Pacing destination={destination} />}
      </Section>
      <Section title="Ordering">
        <Checkbox
          name="ordered"
          label="Deliver one at a time, in order"
          defaultChecked={Boolean(destination?.ordering)}
        />
        <div className="pair">
          <Input
            name="ordering.key"
            label="Key"
            initial={destination?.ordering?.key}
            placeholder="/data/object/id"
            hint="Only events that share it wait for each other."
          />
          <Input
            name="ordering.version"
            label="Version"
            initial={destination?.ordering?.version}
            placeholder="/created"
            hint="An older one is skipped."
          />
        </div>
      </Section>
      {kind === "http" && (
        <Section title="Signing and authentication">
          <Credentials destination={destination} />
        </Section>
      )}
    </>
  );
}

function Pacing({ destination }: Props) {
  return (
    <>
      <div className="pair">
        <Input name="timeout" label="Timeout" initial={destination?.timeout} placeholder="15s" />
        <Input
          name="max_concurrency"
          label="Requests at once"
          initial={destination?.max_concurrency}
          placeholder="32"
          inputMode="numeric"
        />
        <Input
          name="rate_limit"
          label="Requests a second"
          initial={destination?.rate_limit}
          placeholder="No limit"
          inputMode="decimal"
        />
      </div>
      <Checkbox
        name="has_breaker"
        label="Hold deliveries back while the receiver is down"
        defaultChecked={!destination || Boolean(destination.breaker)}
      />
      <div className="pair">
        <Input
          name="breaker.failures"
          label="Failed events that mean down"
          initial={destination?.breaker?.failures}
          placeholder="10"
          inputMode="numeric"
        />
        <Input
          name="breaker.after"
          label="Failing for at least"
          initial={destination?.breaker?.after}
          placeholder="30s"
        />
      </div>
    </>
  );
}

function Credentials({ destination }: Props) {
  const [auth, setAuth] = useState("");
  const headers = destination?.header_names.join(", ");
  const secret = { type: "password", autoComplete: "new-password" };
  return (
    <>
      <Select
        name="signing"
        label="Signing"
        options={SIGNINGS}
        initial={destination?.signing}
        hint="Provider also signs as the provider does, so its SDK verifies each attempt."
      />
      <CodeInput
        name="headers"
        label="Headers"
        placeholder="X-Api-Key: …"
        hint={headers ? `Leave it empty to keep ${headers}.` : "One on each line. Values are not shown again."}
      />
      {headers && <Checkbox name="no_headers" label="Remove all headers" />}
      <Select
        name="auth"
        label="Authentication"
        options={AUTH_TYPES}
        none={destination?.auth_type ? `Keep ${destination.auth_type}` : undefined}
        onChange={(event) => setAuth(event.target.value)}
      />
      {auth === "basic" && (
        <div className="pair">
          <Input name="username" label="User name" />
          <Input name="password" label="Password" {...secret} />
        </div>
      )}
      {auth === "bearer" && <Input name="token" label="Token" {...secret} />}
      {auth === "oauth2" && (
        <>
          <Input name="token_url" label="Token URL" />
          <div className="pair">
            <Input name="client_id" label="Client id" />
            <Input name="client_secret" label="Client secret" {...secret} />
            <Input name="scope" label="Scope" />
            <Input name="audience" label="Audience" />
          </div>
          <Checkbox name="credentials_in_body" label="Send the credentials in the body" />
        </>
      )}
    </>
  );
}
