import { Link } from "wouter";
import { fromRoot } from "@/lib/location";
import { Clipped } from "@/ui/Clipped";

/** What belongs to no account, such as an on-call channel, has this in place of one. */
const NO_ACCOUNT = /^acct_0+$/;

interface Props {
  account_id?: string | null;
  account_name?: string | null;
}

export function AccountLink({ account_id, account_name }: Props) {
  if (!account_id) return null;
  if (NO_ACCOUNT.test(account_id)) return <span className="muted">The operators</span>;
  if (!account_name) return <span className="muted">A purged account</span>;
  return (
    <Link href={`/accounts/${account_id}`} className="quiet">
      <Clipped text={account_name} />
    </Link>
  );
}

/** Leads into the account's own area, as its members see it. */
export function LinkIntoAccount({ account, path, text }: { account: string; path: string; text: string }) {
  return (
    <Link href={fromRoot(`/accounts/${account}${path}`)}>
      <Clipped text={text} />
    </Link>
  );
}
