import type { Schemas } from "@/api/types";
import { Notice } from "@/ui/states";
import { Time } from "@/ui/Time";

export function DeletedAccount({ name, purge_at }: Schemas["Me"]["deleted_accounts"][number]) {
  return (
    <Notice tone="warn">
      {name} has been deleted. The operator can restore it until <Time at={purge_at} otherwise="it is purged" />.
    </Notice>
  );
}
