import type { ClientBase, Pool } from "pg";

/** The result of one of the migration's functions. */
export async function call<T>(db: Pool | ClientBase, expression: string, values: unknown[]): Promise<T> {
  const [row] = (await db.query<{ result: T }>(`SELECT ${expression} AS result`, values)).rows;
  if (!row) throw new Error(`${expression} gave no row`);
  return row.result;
}
