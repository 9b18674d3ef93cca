import { api, inAccount } from "@/api/client";
import type { Account } from "@/api/types";
import { counted } from "@/lib/format";
import { Loaded } from "@/ui/states";
import { Time } from "@/ui/Time";

export function DeletionPreview({ account }: { account: Account }) {
  return (
    <Loaded query={api.useQuery("get", "/v1/account/deletion-preview", inAccount(account.id), { gcTime: 0 })}>
      {({ events, pending_deliveries, purge_at }) => (
        <p>
          It stops at once, with{" "}
          <strong>{counted(pending_deliveries, "pending delivery", "pending deliveries")}</strong>.{" "}
          {account.legal_hold ? (
            "Once its legal hold is lifted"
          ) : (
            <>
              On <Time at={purge_at} />
            </>
          )}{" "}
          it is purged, with its settings and <strong>{counted(events, "event")}</strong>. Until then the operator can
          restore it.
        </p>
      )}
    </Loaded>
  );
}
