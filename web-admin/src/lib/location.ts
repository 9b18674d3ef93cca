import { useSearchParams } from "wouter";

/** Empty, unless a proxy serves Hookstead under a path. */
export const basePath = new URL(document.baseURI).pathname.replace(/\/$/, "");

/** For a link that leaves the current area. */
export const fromRoot = (path: string) => `~${basePath}${path}`;

/** The address bar alone says which account a tab is in, so two tabs can be in two accounts. */
export const accountInUrl = () => /^\/accounts\/(\w+)/.exec(location.pathname.slice(basePath.length))?.[1];

export type Filters<Name extends string> = Partial<Record<Name, string>>;

/** Filters that live in the URL's query. Setting one to nothing removes it. */
export function useFilters<const Name extends string>(names: readonly Name[]) {
  const [params, setParams] = useSearchParams();
  const filters: Filters<Name> = {};
  for (const name of names) filters[name] = params.get(name) || undefined;

  function change(changes: Filters<Name>, options?: { replace: boolean }) {
    const next = Object.entries<string | undefined>({ ...Object.fromEntries(params), ...changes });
    setParams(new URLSearchParams(next.flatMap(([name, value]) => (value ? [[name, value]] : []))), options);
  }

  /** The props of a filter's control. */
  const bind = (name: Name) => ({
    value: filters[name],
    onChange: (value: string) => change({ [name]: value } as Filters<Name>),
  });
  return [filters, change, bind] as const;
}
