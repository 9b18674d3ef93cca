import type { Pool, PoolClient } from "pg";

/** Commits if `work` resolves, and rolls back if it rejects. */
export async function inTransaction<T>(pool: Pool, work: (db: PoolClient) => Promise<T>): Promise<T> {
  const db = await pool.connect();
  // A connection that dies between two queries emits an error, which would end the process if nobody listened.
  let isBroken = false;
  const noteBroken = () => (isBroken = true);
  db.on("error", noteBroken);
  try {
    await db.query("BEGIN");
    const result = await work(db);
    // If the handler swallowed an SQL error, PostgreSQL turns COMMIT into a rollback and reports no error.
    const { command } = await db.query("COMMIT");
    if (command !== "COMMIT") throw new Error("the transaction is aborted: the handler ignored an SQL error");
    return result;
  } catch (error) {
    await db.query("ROLLBACK").catch(noteBroken);
    throw error;
  } finally {
    db.off("error", noteBroken);
    db.release(isBroken);
  }
}
