import { api } from "@/api/client";
import { ApiError } from "@/api/error";
import { Dialog, Step } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Select } from "@/ui/fields";
import { Loaded } from "@/ui/states";

export function Starters({ onChoose }: { onChoose: (script: string) => void }) {
  const starters = api.useQuery("get", "/v1/transforms/starters", {}, { staleTime: "static" });
  function chosen(entries: Entries) {
    const starter = starters.data?.data.find(({ name }) => name === entries.text("starter"));
    if (!starter) throw ApiError.invalid("starter", "must be chosen");
    return Promise.resolve(starter.script);
  }
  return (
    <Dialog opener="Use a starter" title="Use a starter">
      <Loaded query={starters}>
        {({ data }) => (
          <Step
            submitLabel="Replace the script"
            submit={chosen}
            done="The starter is in the editor, and not saved yet."
            onDone={onChoose}
          >
            <Select
              name="starter"
              label="Starter"
              options={data.map(({ name, title }) => ({ id: name, name: title }))}
              hint="It replaces what is in the editor. Undo there brings that back."
            />
          </Step>
        )}
      </Loaded>
    </Dialog>
  );
}
