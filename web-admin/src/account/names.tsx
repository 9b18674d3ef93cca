import { Link } from "wouter";
import { api, LONGEST_PAGE } from "@/api/client";

// Each row of a table asks for these, and a change invalidates them anyway.
const REUSED = { staleTime: 30_000 };

export const useEndpoints = () => api.useQuery("get", "/v1/endpoints", LONGEST_PAGE, REUSED);

export const useDestinations = () => api.useQuery("get", "/v1/destinations", LONGEST_PAGE, REUSED);

export const useProviders = () => api.useQuery("get", "/v1/providers", {}, { staleTime: "static" });

function NamedLink({ id, folder, among }: { id: string; folder: string; among?: { id: string; name: string }[] }) {
  const found = among?.find((candidate) => candidate.id === id);
  return found ? (
    <Link href={`/${folder}/${id}`} className="quiet">
      {found.name}
    </Link>
  ) : (
    <code className="muted">{among && id}</code>
  );
}

export function EndpointLink({ id }: { id: string }) {
  return <NamedLink id={id} folder="endpoints" among={useEndpoints().data?.data} />;
}

export function DestinationLink({ id }: { id: string }) {
  return <NamedLink id={id} folder="destinations" among={useDestinations().data?.data} />;
}
