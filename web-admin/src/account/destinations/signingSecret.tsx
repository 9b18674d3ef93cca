import { PasswordInput } from "@/ui/fields";

export function OwnSecretField() {
  const hint = "Leave it empty to have one made, or paste the one that your app has already. It begins with whsec_.";
  return <PasswordInput name="secret" label="Signing secret" hint={hint} />;
}
