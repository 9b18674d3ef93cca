import type { ReactNode } from "react";
import { Loaded, type Query } from "./states";

interface TableProps<Row> {
  /** Each column's heading, and how to draw its cell. One that is `false` is left out. */
  columns: Record<string, false | ((row: Row) => ReactNode)>;
  empty: ReactNode;
}

export function Table<Row extends object>({ rows, columns, empty }: TableProps<Row> & { rows: Row[] }) {
  if (rows.length === 0) return empty;
  const shown = Object.entries(columns).flatMap(([name, draw]) => (draw ? [{ name, draw }] : []));
  return (
    <div className="table" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {shown.map(({ name }) => (
              <th key={name} data-column={name}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={"id" in row ? String(row.id) : "name" in row ? String(row.name) : index}>
              {shown.map(({ name, draw }) => (
                <td key={name} data-column={name}>
                  {draw(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export interface PagedQuery<Row> extends Query<{ pages: { data: Row[] }[] }> {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => unknown;
}

export function PagedTable<Row extends object>({
  query,
  columns,
  empty,
}: TableProps<Row> & { query: PagedQuery<Row> }) {
  // A search reads a bounded stretch at a time, so an empty page need not be the last.
  const nothingYet = <p className="padded muted">Nothing in the stretch searched so far.</p>;
  return (
    <Loaded query={query}>
      {({ pages }) => (
        <>
          <Table
            rows={pages.flatMap((page) => page.data)}
            columns={columns}
            empty={query.hasNextPage ? nothingYet : empty}
          />
          {query.hasNextPage && (
            <footer>
              <button disabled={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
                Show older
              </button>
            </footer>
          )}
        </>
      )}
    </Loaded>
  );
}
