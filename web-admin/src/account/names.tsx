import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, client } from "@/api/client";
import { directory } from "@/api/pages";
import type { Destination, Endpoint } from "@/api/types";
import { Name, PUBLISHED, useName } from "@/reports/Name";
import { Clipped } from "@/ui/Clipped";
import { SelectFilter } from "@/ui/filters";

export const useEndpoints = () =>
  useQuery(directory<Endpoint>("endpoints", (page) => client.GET("/v1/endpoints", page)));

export const useDestinations = () =>
  useQuery(directory<Destination>("destinations", (page) => client.GET("/v1/destinations", page)));

export const useProviders = () => api.useQuery("get", "/v1/providers", {}, { staleTime: "static" });

function NamedLink({ id, folder, among }: { id: string; folder: string; among?: { id: string; name: string }[] }) {
  const found = among?.find((candidate) => candidate.id === id);
  return found ? (
    <Link href={`/${folder}/${id}`} className="quiet">
      <Clipped text={found.name} />
    </Link>
  ) : (
    <span>{among && <Name id={id} />}</span>
  );
}

export function EndpointLink({ id }: { id: string }) {
  return <NamedLink id={id} folder="endpoints" among={useEndpoints().data} />;
}

export function DestinationLink({ id }: { id: string }) {
  return <NamedLink id={id} folder="destinations" among={useDestinations().data} />;
}

interface FilterProps {
  value: string | undefined;
  onChange: (value: string) => void;
  offersPublished?: boolean;
}

/** A link can name an endpoint that has been deleted since. */
export function EndpointFilter({ offersPublished, ...filter }: FilterProps) {
  const options = [...(useEndpoints().data ?? []), ...(offersPublished ? [PUBLISHED] : [])];
  const unlistedName = useName(options.some(({ id }) => id === filter.value) ? undefined : filter.value);
  return <SelectFilter label="Endpoint" options={options} unlistedName={unlistedName ?? "…"} {...filter} />;
}
