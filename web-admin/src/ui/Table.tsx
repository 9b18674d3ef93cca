import {
  type ColumnDef,
  createSortedRowModel,
  type OnChangeFn,
  rowSelectionFeature,
  type RowSelectionState,
  rowSortingFeature,
  sortFn_basic,
  tableFeatures,
  useTable,
} from "@tanstack/react-table";
import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { Clipped } from "./Clipped";
import { type Columns, toColumn } from "./columns";

const features = tableFeatures({ rowSelectionFeature, rowSortingFeature, sortedRowModel: createSortedRowModel() });

const ORDERS = { asc: { name: "ascending", Icon: ArrowUp }, desc: { name: "descending", Icon: ArrowDown } } as const;

export interface TableProps<Row> {
  columns: Columns<Row>;
  empty: ReactNode;
  /** Gives each row a checkbox. The state is by the rows' ids. */
  selection?: { state: RowSelectionState; onChange: OnChangeFn<RowSelectionState> };
}

interface Props<Row> extends TableProps<Row> {
  rows: Row[];
  /** Sorting a part of a list would pass for the order of the whole, so it is not offered. */
  isPartial?: boolean;
}

const idOf = (row: object, index: number) => String("id" in row ? row.id : "name" in row ? row.name : index);

const clipText = (cell: ReactNode) => (typeof cell === "string" ? <Clipped text={cell} /> : cell);

export function Table<Row extends object>({ rows, columns, empty, selection, isPartial }: Props<Row>) {
  const shown = new Map(
    Object.entries(columns).flatMap(([name, column]) => (column ? [[name, toColumn(column)]] : [])),
  );
  const table = useTable({
    features,
    data: rows,
    columns: [...shown].map(([id, { sortBy }]): ColumnDef<typeof features, Row> =>
      sortBy ? { id, accessorFn: sortBy, sortFn: sortFn_basic } : { id },
    ),
    getRowId: idOf,
    enableSorting: !isPartial && rows.length > 1,
    enableMultiSort: false,
    ...(selection && { state: { rowSelection: selection.state }, onRowSelectionChange: selection.onChange }),
  });
  if (rows.length === 0) return empty;

  const marks = (name: string) => ({
    "data-column": name,
    className: shown.get(name)?.isFigure ? "figure" : undefined,
  });
  return (
    <div className="table" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {selection && (
              <th className="tick">
                <input
                  type="checkbox"
                  aria-label="Select all shown"
                  checked={table.getIsAllRowsSelected()}
                  onChange={table.getToggleAllRowsSelectedHandler()}
                />
              </th>
            )}
            {table.getAllColumns().map((column) => {
              const direction = column.getCanSort() && column.getIsSorted();
              const order = direction ? ORDERS[direction] : undefined;
              return (
                <th key={column.id} aria-sort={order?.name} {...marks(column.id)}>
                  {column.getCanSort() ? (
                    <button type="button" onClick={column.getToggleSortingHandler()}>
                      {column.id}
                      {order && <order.Icon />}
                    </button>
                  ) : (
                    column.id
                  )}
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {table.getRowModel().rows.map((row) => (
            <tr key={row.id}>
              {selection && (
                <td className="tick">
                  <input
                    type="checkbox"
                    aria-label={`Select ${row.id}`}
                    checked={row.getIsSelected()}
                    onChange={row.getToggleSelectedHandler()}
                  />
                </td>
              )}
              {/* `FlexRender` would take each new `draw` for a new component, and so close a cell's open dialog. */}
              {[...shown].map(([name, { draw }]) => (
                <td key={name} {...marks(name)}>
                  {clipText(draw(row.original))}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
