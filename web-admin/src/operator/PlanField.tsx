import { useQuery } from "@tanstack/react-query";
import { client } from "@/api/client";
import { directory } from "@/api/pages";
import type { Schemas } from "@/api/types";
import { Select } from "@/ui/fields";
import { Loaded } from "@/ui/states";

export function usePlanOptions() {
  return useQuery({
    ...directory<Schemas["Plan"]>("plans", (page) => client.GET("/v1/admin/plans", page)),
    select: (plans) => plans.map(({ name }) => ({ id: name, name })),
  });
}

/** A select applies its initial value only as it mounts, so this waits for the plans. */
export function PlanField(props: { initial?: string; none?: string }) {
  return (
    <Loaded query={usePlanOptions()}>
      {(plans) => <Select name="plan" label="Plan" options={plans} {...props} />}
    </Loaded>
  );
}
