import { byId, client } from "@/api/client";
import type { Account, Schemas } from "@/api/types";

export const change = ({ id }: Account, body: Schemas["AccountChanges"]) =>
  client.PATCH("/v1/admin/accounts/{id}", { ...byId(id), body });
