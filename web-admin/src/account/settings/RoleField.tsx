import { type Role, ROLES } from "@/api/types";
import { Select } from "@/ui/fields";

export function RoleField({ initial = "developer" }: { initial?: Role }) {
  return (
    <Select
      name="role"
      label="Role"
      options={ROLES}
      initial={initial}
      hint="A viewer changes nothing and reads no body. A developer manages endpoints, destinations and replays. An admin also manages members and keys, and erases."
    />
  );
}
