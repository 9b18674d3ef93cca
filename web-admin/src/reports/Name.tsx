import { api, inAccount, withQuery } from "@/api/client";
import { Clipped } from "@/ui/Clipped";

/** What a published event has in place of an endpoint. */
export const PUBLISHED = { id: `ep_${"0".repeat(32)}`, name: "Published by the API" };

/** Looks up one id, so it also names what is deleted. Undefined while it loads. */
export function useName(id: string | undefined, account?: string | null) {
  const isAsked = Boolean(id) && id !== PUBLISHED.id;
  const request = { ...withQuery({ ids: id ?? "" }), ...inAccount(account) };
  const { data, isError } = api.useQuery("get", "/v1/names", request, { enabled: isAsked, staleTime: 30_000 });
  if (!isAsked) return id && PUBLISHED.name;
  if (!data) return isError ? "Unknown" : undefined;
  const [found] = data.data;
  return !found ? "One that was deleted" : found.deleted ? `${found.name} (deleted)` : found.name;
}

export function Name({ id, account }: { id: string; account?: string | null }) {
  return <Clipped text={useName(id, account) ?? "…"} />;
}
