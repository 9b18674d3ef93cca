import { dataOf, withQuery } from "./client";

const LONGEST_PAGE = 250;

/** Options for a list that the user pages through. */
export const PAGED = {
  pageParamName: "cursor",
  initialPageParam: null,
  getNextPageParam: (page: { next_cursor?: string | null }) => page.next_cursor,
};

interface Page<Row> {
  data: Row[];
  next_cursor?: string | null;
}

/** Follows the cursor to the end of a list. It is for lists that people make, never for traffic without a bound. */
export async function allPages<Row, const Filters extends object = object>(
  get: (request: { params: { query: Filters & { limit: number; cursor?: string } } }) => Promise<{ data?: Page<Row> }>,
  filters: Filters,
) {
  const rows: Row[] = [];
  let cursor: string | undefined;
  do {
    const page = await dataOf(get(withQuery({ ...filters, limit: LONGEST_PAGE, cursor })));
    rows.push(...page.data);
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  return rows;
}

/** Options for the whole of a list, by name, for menus and for looking up names. */
export const directory = <Row extends { name: string }>(key: string, get: Parameters<typeof allPages<Row>>[0]) => ({
  queryKey: ["directory", key],
  queryFn: async () => (await allPages(get, {})).sort((a, b) => BY_NAME.compare(a.name, b.name)),
  // Each row of a table asks for it, and a change invalidates it anyway.
  staleTime: 30_000,
});

const BY_NAME = new Intl.Collator(undefined, { numeric: true });
