import { Input } from "@/ui/fields";

export function CurrentPassword() {
  return <Input name="password" label="Current password" type="password" autoComplete="current-password" required />;
}
