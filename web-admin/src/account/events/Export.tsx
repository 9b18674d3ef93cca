import { client, dataOf, withQuery } from "@/api/client";
import { readReference, ReferenceField } from "@/jobs/fields";
import { saveAs } from "@/lib/download";
import { FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { asQuery, type ListSelection } from "./useSelection";

export function Export({ select }: { select: ListSelection }) {
  async function download(entries: Entries) {
    const request = withQuery({ ...asQuery(select), reference: readReference(entries) });
    saveAs("events.jsonl", await dataOf(client.GET("/v1/export", { ...request, parseAs: "blob" })));
  }
  return (
    <FormDialog
      opener="Export"
      title="Export events"
      submitLabel="Download"
      submit={download}
      done="The export is downloaded."
    >
      <p>The file has a line of JSON for each event that the list’s filters match, with its body and its attempts.</p>
      <ReferenceField />
    </FormDialog>
  );
}
