import { api, withQuery } from "@/api/client";
import { Notice } from "@/ui/states";

/** Says that a list is narrowed to one account. It asks the list of accounts, since reading one adds to its audit log. */
export function OneAccountNotice({ value: id, onChange }: { value?: string; onChange: (id: string) => void }) {
  const { data } = api.useQuery("get", "/v1/admin/accounts", withQuery({ q: id }), { enabled: Boolean(id) });
  if (!id) return null;
  const name = data?.data.find((account) => account.id === id)?.name ?? "one account";
  return (
    <Notice action={<button onClick={() => onChange("")}>Show all accounts</button>}>This shows only {name}.</Notice>
  );
}
