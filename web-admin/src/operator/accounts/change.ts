import { byId, client } from "@/api/client";
import type { OperatedAccount, Schemas } from "@/api/types";

export const change = ({ id }: OperatedAccount, body: Schemas["AccountChanges"]) =>
  client.PATCH("/v1/admin/accounts/{id}", { ...byId(id), body });
