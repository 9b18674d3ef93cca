import { ROLES } from "@/api/types";
import { Select } from "@/ui/fields";
import { useEditedValue } from "@/ui/Form";

export function RoleField() {
  return (
    <Select
      name="role"
      label="Role"
      options={ROLES}
      initial={useEditedValue("role") ?? "developer"}
      hint="A viewer changes nothing and reads no body. A developer manages endpoints, destinations and replays. An admin also manages members and keys, and erases."
    />
  );
}
