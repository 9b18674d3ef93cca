import { Input } from "@/ui/fields";

export function OverlapField({ hint }: { hint: string }) {
  return <Input name="overlap" label="Overlap" initial="24h" hint={hint} required />;
}
