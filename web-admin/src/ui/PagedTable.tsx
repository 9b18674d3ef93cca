import { useMemo } from "react";
import { Loaded, type Query } from "./states";
import { Table, type TableProps } from "./Table";

export interface PagedQuery<Row> extends Query<{ pages: { data: Row[] }[] }> {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => unknown;
}

export function PagedTable<Row extends object>({ query, ...table }: TableProps<Row> & { query: PagedQuery<Row> }) {
  const rows = useMemo(() => query.data?.pages.flatMap((page) => page.data) ?? [], [query.data]);
  // A search reads a bounded stretch at a time, so an empty page need not be the last.
  const nothingYet = <p className="padded muted">Nothing in the stretch searched so far.</p>;
  return (
    <Loaded query={query}>
      {() => (
        <>
          <Table
            {...table}
            rows={rows}
            isPartial={query.hasNextPage}
            empty={query.hasNextPage ? nothingYet : table.empty}
          />
          {query.hasNextPage && (
            <footer>
              <ShowOlder query={query} />
            </footer>
          )}
        </>
      )}
    </Loaded>
  );
}

export function ShowOlder({ query }: { query: PagedQuery<unknown> }) {
  return (
    <button aria-busy={query.isFetchingNextPage} onClick={() => query.isFetchingNextPage || query.fetchNextPage()}>
      Show older
    </button>
  );
}
