/** A client for Hookstead's REST API, whose types are generated from its OpenAPI document. */

import createFetchClient, { type Client, type ClientOptions } from "openapi-fetch";

import type { components, paths } from "./generated/openapi.js";

export type Schemas = components["schemas"];
export type HooksteadClient = Client<paths>;

export interface ApiOptions extends Omit<ClientOptions, "headers"> {
  /** Where the relay is, such as `https://hooks.example.com`. */
  baseUrl: string;
  /** An API key, an operator's key, or a session's access token. */
  token: string;
  /** The account to act in, for a user or an operator. An API key implies its own. */
  account?: string;
}

/** Each call resolves to `{ data }` or to `{ error }`, which is the API's problem document. */
export function createClient({ token, account, ...options }: ApiOptions): HooksteadClient {
  const headers = { authorization: `Bearer ${token.trim()}`, "hookstead-account": account };
  return createFetchClient<paths>({ ...options, headers });
}
