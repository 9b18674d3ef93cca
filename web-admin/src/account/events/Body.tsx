import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { byId, client, dataOf } from "@/api/client";
import type { WebhookEvent } from "@/api/types";
import { saveAs } from "@/lib/download";
import { bytes } from "@/lib/format";
import { ActionButton } from "@/ui/ActionButton";
import { Segments } from "@/ui/filters";
import { Card } from "@/ui/Page";
import { Empty, Loaded, Notice } from "@/ui/states";
import { Table } from "@/ui/Table";
import { isJson, layOutJson, type Preview, PREVIEW_BYTES, readPreview, type Token } from "./preview";

const VIEWS = ["formatted", "raw"] as const;
// Even 128 KiB can make enough lines or elements to freeze the tab.
const MOST_LAID_OUT_TOKENS = 20_000;
const MOST_COLOURED_TOKENS = 4000;
const MOST_FORM_FIELDS = 500;

export function Body({ event }: { event: WebhookEvent }) {
  const [view, setView] = useState<(typeof VIEWS)[number]>("formatted");
  const preview = useQuery({
    queryKey: ["body", event.id],
    staleTime: "static",
    async queryFn(): Promise<Preview> {
      const { data } = await client.GET("/v1/events/{id}/body", { ...byId(event.id), parseAs: "stream" });
      return data ? readPreview(data, event.headers["content-encoding"]) : { text: "", isCut: false };
    },
  });
  const download = async () =>
    saveAs(event.id, await dataOf(client.GET("/v1/events/{id}/body", { ...byId(event.id), parseAs: "blob" })));
  const isForm = event.headers["content-type"]?.includes("x-www-form-urlencoded");

  function draw({ text, isCut }: Preview) {
    if (text === null) return <Empty title="This body is not text">Download it to see its bytes.</Empty>;
    if (text === "") return <Empty title="The body is empty" />;
    const isFormatted = view === "formatted" && !isCut;
    if (isFormatted && isJson(text)) return <Json text={text} />;
    if (isFormatted && isForm && new URLSearchParams(text).size <= MOST_FORM_FIELDS) return <FormFields text={text} />;
    return (
      <>
        {isCut && <Notice>This is the first {bytes(PREVIEW_BYTES)}. Download the body for the rest.</Notice>}
        <pre className="padded" tabIndex={0}>
          {text}
        </pre>
      </>
    );
  }

  return (
    <Card
      title="Body"
      actions={
        <>
          <Segments label="View" options={VIEWS} value={view} onChange={setView} />
          <ActionButton action={download}>Download</ActionButton>
        </>
      }
    >
      <Loaded query={preview}>{draw}</Loaded>
    </Card>
  );
}

function Json({ text }: { text: string }) {
  const tokens = layOutJson(text);
  const plain = tokens.length > MOST_LAID_OUT_TOKENS ? text : tokens.map(({ text }) => text).join("");
  const colour = ({ text, kind }: Token, index: number) =>
    kind ? (
      <span key={index} className={`json-${kind}`}>
        {text}
      </span>
    ) : (
      text
    );
  return (
    <pre className="padded" tabIndex={0}>
      {tokens.length > MOST_COLOURED_TOKENS ? plain : tokens.map(colour)}
    </pre>
  );
}

function FormFields({ text }: { text: string }) {
  return (
    <Table
      rows={[...new URLSearchParams(text)]}
      empty={<Empty title="The form has no fields" />}
      columns={{ Field: ([name]) => <code>{name}</code>, Value: ([, value]) => <code className="prose">{value}</code> }}
    />
  );
}
