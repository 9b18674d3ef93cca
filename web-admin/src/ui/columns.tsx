import type { ReactNode } from "react";
import { Link } from "wouter";
import { count } from "@/lib/format";
import { Clipped } from "./Clipped";
import { Time } from "./Time";

export interface Column<Row> {
  draw: (row: Row) => ReactNode;
  sortBy?: (row: Row) => string | number;
  isFigure?: boolean;
}

/** A function only draws the cell. The others give a value, by which the column also sorts. */
type Description<Row> =
  | Column<Row>
  | Column<Row>["draw"]
  | { text: (row: Row) => string }
  | { figure: (row: Row) => number; format?: (figure: number) => string }
  | { time: (row: Row) => string | null | undefined; otherwise?: string };

/** By heading. One that is `false` is left out. */
export type Columns<Row> = Record<string, false | Description<Row>>;

export function toColumn<Row>(column: Description<Row>): Column<Row> {
  if (typeof column === "function") return { draw: column };
  if ("text" in column) return { draw: column.text, sortBy: (row) => column.text(row).toLowerCase() };
  if ("figure" in column)
    return { draw: (row) => (column.format ?? count)(column.figure(row)), sortBy: column.figure, isFigure: true };
  if ("time" in column)
    return {
      draw: (row) => <Time at={column.time(row)} otherwise={column.otherwise} />,
      sortBy: (row) => Date.parse(column.time(row) ?? "") || 0,
    };
  return column;
}

/** A resource's name, which leads to its view under `folder`. */
export const linkedName = (folder: string): Column<{ id: string; name: string }> => ({
  draw: ({ id, name }) => (
    <Link href={`${folder}/${id}`}>
      <Clipped text={name} />
    </Link>
  ),
  sortBy: ({ name }) => name.toLowerCase(),
});
