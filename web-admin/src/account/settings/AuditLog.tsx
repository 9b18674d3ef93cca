import { api, withQuery } from "@/api/client";
import { PAGED } from "@/api/pages";
import { AuditLogPage, useAuditQuery } from "@/audit/AuditLogPage";

export function AuditLog() {
  return <AuditLogPage query={api.useInfiniteQuery("get", "/v1/audit-log", withQuery(useAuditQuery()), PAGED)} />;
}
