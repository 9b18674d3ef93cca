import { PasswordInput } from "@/ui/fields";

export function CurrentPassword() {
  return <PasswordInput name="password" label="Current password" autoComplete="current-password" required />;
}
