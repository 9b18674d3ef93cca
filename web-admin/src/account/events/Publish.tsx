import { useLocation } from "wouter";
import { client, dataOf } from "@/api/client";
import type { Schemas } from "@/api/types";
import { Dialog, Step } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { CodeInput, Input, Select } from "@/ui/fields";
import { toast } from "@/ui/Toast";
import { useDestinations } from "../names";

export function Publish() {
  return (
    <Dialog opener="Publish" title="Publish an event">
      <PublishForm />
    </Dialog>
  );
}

function PublishForm() {
  const [, navigate] = useLocation();
  const destinations = useDestinations().data ?? [];
  function publish(entries: Entries) {
    const body = {
      type: entries.text("type"),
      data: entries.json("data"),
      id: entries.optional("id") ?? undefined,
      order_key: entries.optional("order_key"),
      destination_ids: entries.list("destination_ids") ?? undefined,
    };
    return dataOf(client.POST("/v1/events", { body }));
  }
  function show({ event_id, status }: Schemas["Published"]) {
    if (status === "duplicate") toast("An event with that id and type was published before. This is it.");
    navigate(`/events/${event_id}`);
  }
  return (
    <Step submitLabel="Publish" done="The event is published." submit={publish} onDone={show}>
      <Input name="type" label="Type" placeholder="invoice.paid" required />
      <CodeInput name="data" label="Data" initial="{}" rows={6} hint="Any JSON. Real apps will get it." required />
      <Select
        name="destination_ids"
        label="Send it to"
        options={destinations}
        none="Those that take its type from all endpoints"
      />
      <div className="pair">
        <Input name="id" label="Id" placeholder="A random one" hint="Its dedup key." />
        <Input name="order_key" label="Order key" placeholder="None" hint="Events that share it go in order." />
      </div>
    </Step>
  );
}
