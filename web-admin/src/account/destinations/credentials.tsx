// The API never shows a header's value or the credentials again, and a change replaces either whole.

import { useState } from "react";
import { ApiError } from "@/api/error";
import type { DestinationKind, Schemas } from "@/api/types";
import { inWords } from "@/lib/format";
import type { Entries } from "@/ui/Entries";
import { Checkbox, CodeInput, Input, PasswordInput, Select } from "@/ui/fields";
import { KINDS } from "./kinds";

const AUTH_NAMES: Record<string, string> = {
  oauth2: "OAuth 2 client credentials",
  aws: "AWS access key",
  google: "Google service account",
};

export function HeaderFields({ present }: { present: string[] }) {
  const hint =
    present.length > 0
      ? `Leave it empty to keep ${present.join(", ")}. To change one, type all that stay.`
      : "One on each line. Values are not shown again.";
  return (
    <>
      <CodeInput name="headers" label="Headers" placeholder="X-Api-Key: …" hint={hint} />
      {present.map((name) => (
        <Checkbox key={name} name="removed_headers" value={name} label={`Remove ${name}`} />
      ))}
    </>
  );
}

/** Undefined keeps the `present` ones. Each of those goes only if it is ticked for removal. */
export function readHeaders(entries: Entries, present: string[]) {
  const typed = entries.optional("headers")?.split(/\n\s*/).map(splitHeader) ?? [];
  const removed = entries.ticked("removed_headers");
  if (typed.length + removed.length === 0) return undefined;
  const lost = present.filter((name) => !removed.includes(name) && !typed.some(([other]) => other === name));
  if (lost.length > 0)
    throw ApiError.invalid("headers", `are replaced together: type ${lost.join(", ")} again, or tick to remove`);
  return Object.fromEntries(typed);
}

function splitHeader(line: string) {
  const colon = line.indexOf(":");
  if (colon < 1) throw ApiError.invalid("headers", "must each be on a line, as Name: value");
  return [line.slice(0, colon).trim().toLowerCase(), line.slice(colon + 1).trim()] as const;
}

export const authName = (type: string) => AUTH_NAMES[type] ?? inWords(type);

export function AuthFields({ kind, present }: { kind: DestinationKind; present?: string | null }) {
  const types = KINDS[kind].auth;
  const [type, setType] = useState(present ? "" : types[0]);
  return (
    <>
      {present || types.length > 1 ? (
        <Select
          name="auth"
          label="Authentication"
          options={types.map((id) => ({ id, name: authName(id) }))}
          none={present ? `Keep the present credentials (${authName(present)})` : undefined}
          hint={present && type && "Saving discards all of the present credentials."}
          onChange={(event) => setType(event.target.value)}
        />
      ) : (
        <input type="hidden" name="auth" value={type} />
      )}
      {type === "basic" && (
        <div className="pair">
          <Input
            name="username"
            label="User name"
            required={kind === "http"}
            placeholder={kind === "http" ? undefined : "The broker’s default"}
          />
          <PasswordInput name="password" label="Password" />
        </div>
      )}
      {type === "aws" && (
        <div className="pair">
          <Input name="access_key_id" label="Access key id" required />
          <PasswordInput name="secret_access_key" label="Secret access key" required />
        </div>
      )}
      {type === "google" && (
        <CodeInput
          name="service_account_json"
          label="Service account key"
          hint="Paste the whole JSON key file. It is not shown again."
          required
        />
      )}
      {type === "bearer" && <PasswordInput name="token" label="Token" required />}
      {type === "oauth2" && (
        <>
          <Input name="token_url" label="Token URL" required />
          <div className="pair">
            <Input name="client_id" label="Client id" required />
            <PasswordInput name="client_secret" label="Client secret" required />
            <Input name="scope" label="Scope" />
            <Input name="audience" label="Audience" />
          </div>
          <Checkbox name="credentials_in_body" label="Send the credentials in the body" />
        </>
      )}
    </>
  );
}

/** Undefined keeps the present credentials. */
export function readAuth(entries: Entries): Schemas["Auth"] | null | undefined {
  switch (entries.text("auth")) {
    case "none":
      return null;
    case "basic":
      return { type: "basic", username: entries.optional("username"), password: entries.text("password") || null };
    case "bearer":
      return { type: "bearer", token: entries.text("token") };
    case "oauth2":
      return {
        type: "oauth2",
        token_url: entries.text("token_url"),
        client_id: entries.text("client_id"),
        client_secret: entries.text("client_secret"),
        scope: entries.optional("scope"),
        audience: entries.optional("audience"),
        credentials_in_body: entries.checked("credentials_in_body"),
      };
    case "aws":
      return {
        type: "aws",
        access_key_id: entries.text("access_key_id"),
        secret_access_key: entries.text("secret_access_key"),
      };
    case "google":
      return { type: "google", service_account_json: entries.text("service_account_json") };
    default:
      return undefined;
  }
}
