import type { Account } from "@/api/types";
import { Badge } from "@/ui/Badge";

export function Standing({ account }: { account: Account }) {
  return (
    <>
      <Badge state={account.deleted_at ? "deleted" : account.suspended ? "suspended" : "active"} />
      {account.legal_hold && <Badge state="legal_hold" />}
    </>
  );
}
