import { ApiError } from "@/api/error";
import type { Provider, Schemas } from "@/api/types";
import { fieldLabel } from "@/api/wording";
import type { Entries } from "@/ui/Entries";
import { CodeInput, Input, Select } from "@/ui/fields";

/** For each setting that a scheme may take: its choices, or a hint. */
const SETTINGS: Record<string, string[] | string> = {
  algorithm: ["sha256", "sha512", "sha1"],
  encoding: ["hex", "base64", "base64url"],
  secret_encoding: ["text", "hex", "base64"],
  timestamp_format: ["seconds", "milliseconds", "rfc3339"],
  environment: ["production", "sandbox"],
  audience: "What a token’s aud must be.",
  bundle_id: "Such as com.example.shop",
  issuer: "What a token’s iss must be.",
  jwks_url: "Where the issuer publishes its keys.",
  service_account: "The email address that the subscription pushes as.",
  topic_arns: "Your topics, with commas.",
  webhook_id: "The id that the provider gives the webhook. Type anything until you have it.",
  endpoint_id: "The id that comes with a whpk_ key.",
  header: "Carries the signature or the token.",
  prefix: "Stands before it, such as sha256=",
  query_parameter: "Carries the token, if no header does.",
  separator: "Between the items of the header.",
  signed_content: "Such as {timestamp}.{body}",
  timestamp_header: "Carries a signed timestamp.",
  timestamp_prefix: "Marks it in the header, such as t=",
  tolerance: "How old a signature may be, such as 5m.",
  username: "For Basic authentication, unless the set-up steps say otherwise.",
  verify_token: "Make one up, and give it to the provider too. It is not shown again.",
} satisfies Record<keyof Schemas["Verification"], unknown>;

/** The API does not show these again. */
const SEALED: string[] = ["verify_token"] satisfies (keyof Schemas["Verification"])[];

export function VerificationFields({ provider, isNew }: { provider: Provider; isNew: boolean }) {
  return (
    <div className="pair">
      {provider.settings.map((setting) => {
        const field = {
          name: `verification.${setting}`,
          label: fieldLabel(setting),
          required: provider.required_settings.includes(setting),
        };
        const about =
          SEALED.includes(setting) && !isNew ? "Leave it empty to keep the present one." : SETTINGS[setting];
        if (Array.isArray(about)) return <Select key={setting} {...field} none="Not set" options={about} />;
        // An input would drop its line breaks.
        if (setting === "signed_content") return <CodeInput key={setting} {...field} rows={1} hint={about} />;
        const placeholder = (setting === "tolerance" && provider.tolerance) || undefined;
        return <Input key={setting} {...field} hint={about} placeholder={placeholder} />;
      })}
    </div>
  );
}

/** Text is not trimmed, because a space can be a separator or end a prefix. */
export function readVerification(entries: Entries, { settings }: Provider): Schemas["Verification"] {
  const read = (name: string) =>
    name === "topic_arns" ? entries.list(`verification.${name}`) : entries.text(`verification.${name}`);
  return Object.fromEntries(settings.map((name) => [name, read(name) || undefined]));
}

/** A change replaces the settings whole, so it must bring each sealed one along. */
export function requireSealed(changed: Record<string, unknown>, { settings }: Provider) {
  const lost = settings.find((name) => SEALED.includes(name) && !changed[name]);
  if (lost) throw ApiError.invalid(`verification.${lost}`, "must be typed again when the settings beside it change");
}
