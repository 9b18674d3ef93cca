import { api, withQuery } from "@/api/client";
import { PAGED } from "@/api/pages";
import { AUDIT_FILTERS, AuditEntries } from "@/reports/AuditEntries";
import { useFilters } from "@/lib/location";

export function AuditLog() {
  const [filters] = useFilters(AUDIT_FILTERS);
  return <AuditEntries query={api.useInfiniteQuery("get", "/v1/audit-log", withQuery(filters), PAGED)} />;
}
