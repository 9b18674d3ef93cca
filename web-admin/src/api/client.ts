import createFetchClient from "openapi-fetch";
import createQueryClient from "openapi-react-query";
import { accountInUrl, basePath } from "@/lib/location";
import { ApiError } from "./error";
import { sendChange } from "./idempotency";
import type { paths } from "../../generated/schema";
import { accessToken, signedIn } from "./session";

const MOST_TRIES = 4;
const LONGEST_WAIT_SECONDS = 5;

/** One view makes several reads at once, which can be more than a plan's `api_rate` allows. */
async function fetchPatiently(request: Request) {
  for (let tries = 1; ; tries += 1) {
    const response = await fetch(request);
    if (response.status !== 429 || tries === MOST_TRIES) return response;
    const seconds = Math.min(Number(response.headers.get("retry-after")) || 1, LONGEST_WAIT_SECONDS);
    await new Promise((resume) => setTimeout(resume, seconds * tries * 1000));
  }
}

/** For changes. Any answer but a success is thrown as an `ApiError`. */
export const client = createFetchClient<paths>({
  baseUrl: basePath,
  fetch: (request) => (request.method === "GET" ? fetchPatiently(request) : sendChange(request)),
});

client.use({
  async onRequest({ request }) {
    // Read before any wait, during which the user may switch accounts.
    const account = accountInUrl();
    const token = await accessToken();
    if (account) request.headers.set("Hookstead-Account", account);
    if (token) request.headers.set("Authorization", `Bearer ${token}`);
  },
  async onResponse({ response }) {
    if (response.ok) return;
    const error = await ApiError.from(response);
    if (error.problem.code === "unauthenticated") signedIn.set(false);
    throw error;
  },
});

/** For reading, as cached queries. */
export const api = createQueryClient(client);

export async function dataOf<T>(request: Promise<{ data?: T }>): Promise<T> {
  const { data } = await request;
  if (data === undefined) throw new Error("The server's answer was empty.");
  return data;
}

export const byId = (id: string) => ({ params: { path: { id } } });

export const withQuery = <const Query>(query: Query) => ({ params: { query } });

/** Lets an operator reach an account from outside its area. With no account, the address bar decides as usual. */
export const inAccount = (account?: string | null) => ({ headers: account ? { "Hookstead-Account": account } : {} });
