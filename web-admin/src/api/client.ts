import createFetchClient from "openapi-fetch";
import createQueryClient from "openapi-react-query";
import { accountInUrl, basePath } from "@/lib/location";
import { ApiError } from "./error";
import type { paths } from "../../generated/schema";
import { accessToken, signedIn } from "./session";

/** For changes. Any answer but a success is thrown as an `ApiError`. */
export const client = createFetchClient<paths>({ baseUrl: basePath });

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

/** The longest page there is, for menus and for looking up names. */
export const LONGEST_PAGE = withQuery({ limit: 250 });

export const PAGED = {
  pageParamName: "cursor",
  initialPageParam: null,
  getNextPageParam: (page: { next_cursor?: string | null }) => page.next_cursor,
};
