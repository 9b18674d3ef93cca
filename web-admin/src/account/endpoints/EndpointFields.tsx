import type { ReactNode } from "react";
import { client, dataOf } from "@/api/client";
import type { Endpoint, Provider, Schemas } from "@/api/types";
import { inWords } from "@/lib/format";
import type { Entries } from "@/ui/Entries";
import { CodeInput, Input, Section, Select } from "@/ui/fields";

const STALE_EVENTS = ["skip", "deliver"] as const;
const DEDUP_SCOPES = ["endpoint", "account"] as const;

/** For each setting that a scheme may take: its choices, or a hint. */
const VERIFICATION: Record<string, string[] | string> = {
  algorithm: ["sha256", "sha512", "sha1"],
  encoding: ["hex", "base64"],
  secret_encoding: ["text", "hex", "base64"],
  timestamp_format: ["seconds", "milliseconds", "rfc3339"],
  endpoint_id: "The id that comes with a whpk_ key.",
  header: "Carries the signature or the token.",
  prefix: "Stands before it, such as sha256=",
  query_parameter: "Carries the token, if no header does.",
  separator: "Between the items of the header.",
  signed_content: "Such as {timestamp}.{body}",
  timestamp_header: "Carries a signed timestamp.",
  timestamp_prefix: "Marks it in the header, such as t=",
  tolerance: "How old a signature may be, such as 5m.",
  username: "For Basic authentication.",
  verify_token: "The one that you give to the provider. It is not shown again.",
} satisfies Record<keyof Schemas["Verification"], unknown>;

export function readEndpoint(entries: Entries, provider: Provider, before?: Endpoint) {
  const shown: Record<string, string | null | undefined> = before?.verification ?? {};
  const settings = provider.settings.map(
    (name) => [name, entries.optional(`verification.${name}`) ?? undefined] as const,
  );
  const isUntouched = before && settings.every(([name, value]) => value === (shown[name] ?? undefined));
  return {
    name: entries.text("name"),
    // Sending it replaces it whole, with the token that the API does not show.
    verification: isUntouched ? undefined : Object.fromEntries(settings),
    event_types: entries.list("event_types"),
    allowed_addresses: entries.list("allowed_addresses"),
    silence_alert_after: entries.optional("silence_alert_after"),
    stale_events: entries.choice("stale_events", STALE_EVENTS),
    dedup: { key: entries.json<Schemas["CustomKey"]>("dedup.key") },
  } satisfies Schemas["EndpointChanges"];
}

export function createEndpoint(entries: Entries, provider: Provider) {
  const settings = readEndpoint(entries, provider);
  const scope = provider.allows_account_scope ? entries.choice("dedup.scope", DEDUP_SCOPES) : undefined;
  const body = {
    ...settings,
    provider: provider.name,
    secret: entries.optional("secret"),
    dedup: { ...settings.dedup, scope },
  };
  return dataOf(client.POST("/v1/endpoints", { body }));
}

export function NewEndpointFields({ provider }: { provider: Provider }) {
  return (
    <EndpointFields provider={provider}>
      {provider.receiver_chooses_secret && (
        <Input name="secret" label="Secret" hint="Leave it empty to have one made." />
      )}
    </EndpointFields>
  );
}

export function EndpointFields({
  provider,
  endpoint,
  children,
}: {
  provider: Provider;
  endpoint?: Endpoint;
  children?: ReactNode;
}) {
  const verification: Record<string, string | null | undefined> = endpoint?.verification ?? {};
  const settings = (
    <div className="pair">
      {provider.settings.map((setting) => {
        const field = { name: `verification.${setting}`, label: inWords(setting), initial: verification[setting] };
        const about = VERIFICATION[setting];
        return Array.isArray(about) ? (
          <Select key={setting} {...field} none="Not set" options={about} />
        ) : (
          <Input key={setting} {...field} hint={about} />
        );
      })}
    </div>
  );
  const mustBeConfigured = provider.settings.some((setting) => setting !== "tolerance");
  return (
    <>
      <Input name="name" label="Name" initial={endpoint?.name ?? provider.title} required />
      {children}
      {mustBeConfigured && settings}
      <Section title="What it accepts">
        <Input
          name="event_types"
          label="Event types"
          initial={endpoint?.event_types?.join(", ")}
          placeholder="All"
          hint="Such as invoice.*, charge.failed. Others are acknowledged and dropped."
        />
        <Input
          name="allowed_addresses"
          label="Allowed addresses"
          initial={endpoint?.allowed_addresses?.join(", ")}
          placeholder="Any"
          hint="Addresses or CIDR ranges, with commas."
        />
        <Input
          name="silence_alert_after"
          label="Alert when silent for"
          initial={endpoint?.silence_alert_after}
          placeholder="Never"
          hint="Such as 12h."
        />
        {!mustBeConfigured && provider.settings.length > 0 && settings}
      </Section>
      <Section title="Duplicates">
        <CodeInput
          name="dedup.key"
          label="Custom key"
          initial={endpoint?.dedup.key && JSON.stringify(endpoint.dedup.key)}
          placeholder='[{"header": "x-request-id"}, {"pointer": "/id"}]'
          hint="Leave it empty to use the provider’s id for the event."
        />
        {!endpoint && provider.allows_account_scope && (
          <Select
            name="dedup.scope"
            label="Scope"
            options={DEDUP_SCOPES}
            hint="Where a key must be unique. It cannot be changed later."
          />
        )}
        <Select
          name="stale_events"
          label="Events older than the dedup window"
          options={STALE_EVENTS}
          initial={endpoint?.stale_events}
        />
      </Section>
    </>
  );
}
