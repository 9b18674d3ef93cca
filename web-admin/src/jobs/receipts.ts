import { byId, client, dataOf, inAccount } from "@/api/client";
import { ApiError } from "@/api/error";
import { waitAfter } from "./polling";

export interface Receipt {
  receipt: string;
  account_id?: string;
}

const isReceipt = (value: unknown): value is Receipt =>
  value instanceof Object && "receipt" in value && typeof value.receipt === "string";

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** The file holds one erasure's job, or a list of receipts. Inside an account, those of others are left out. */
export async function readReceipts(file: File, account?: string) {
  const all: unknown[] = [parse(await file.text())].flat();
  if (all.length === 0 || !all.every(isReceipt))
    throw ApiError.invalid("file", "must hold receipts, as they were downloaded");
  if (!account && all.some(({ account_id }) => !account_id))
    throw ApiError.invalid("file", "does not name its account. Apply it inside that account");
  const own = all.filter(({ account_id = account }) => !account || account_id === account);
  if (own.length === 0) throw ApiError.invalid("file", "holds only other accounts’ receipts");
  return own;
}

/** Waits for the job, because an account may run only a few at once. One under a legal hold could wait for months. */
export async function reapply({ receipt, account_id }: Receipt, dry_run: boolean) {
  let job = await dataOf(client.POST("/v1/erasures/reapply", { ...inAccount(account_id), body: { receipt, dry_run } }));
  for (let looks = 0; job.status === "running" && !job.held; looks += 1) {
    await new Promise((resume) => setTimeout(resume, waitAfter(looks)));
    job = await dataOf(client.GET("/v1/jobs/{id}", { ...byId(job.id), ...inAccount(account_id) }));
  }
  return job;
}
