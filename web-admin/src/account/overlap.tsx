// After a rotation, the old secret or URL goes on working for a while.

import { Confirm } from "@/ui/Dialog";
import { Input } from "@/ui/fields";
import { Notice } from "@/ui/states";
import { Time } from "@/ui/Time";
import { useAccount } from "./access";

export function OverlapField({ hint }: { hint: string }) {
  return <Input name="overlap" label="Overlap" initial="24h" hint={hint} required />;
}

type Old = "secret" | "URL";

export function OverlapEnd({ of, at }: { of: Old; at?: string | null }) {
  return at ? (
    <>
      The old {of} works until <Time at={at} />.
    </>
  ) : (
    `No old ${of} works any more.`
  );
}

interface Props {
  of: Old;
  expires_at: string;
  /** Left out where it is not known, as for a secret that only receivers check. */
  last_used_at?: string | null;
  end: () => Promise<unknown>;
  /** What follows from ending it. */
  children: string;
}

export function OverlapNotice({ of, expires_at, last_used_at, end, children }: Props) {
  const { may } = useAccount();
  const lastUse = last_used_at ? (
    <>
      It was last used <Time at={last_used_at} />.
    </>
  ) : (
    last_used_at === null && "It has not been used since the rotation."
  );
  const action = (
    <Confirm
      opener={`End the old ${of}`}
      title={`End the old ${of} now?`}
      submit={end}
      done={`The old ${of} no longer works.`}
    >
      {children} {lastUse}
    </Confirm>
  );
  return (
    <Notice action={may.configure && action}>
      <OverlapEnd of={of} at={expires_at} /> {lastUse}
    </Notice>
  );
}
