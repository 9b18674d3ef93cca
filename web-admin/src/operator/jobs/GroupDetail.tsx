import { byId, client } from "@/api/client";
import { jobName } from "@/jobs/outcome";
import { selectionFacts } from "@/jobs/selection";
import { count, counted } from "@/lib/format";
import { Confirm } from "@/ui/Dialog";
import { Card, Facts, Page } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { Time } from "@/ui/Time";
import { GroupProgress, JobsOfGroup, useGroup } from "./progress";

export function GroupDetail({ id }: { id: string }) {
  const cancel = () => client.POST("/v1/admin/job-groups/{id}/cancel", byId(id));
  return (
    <Loaded query={useGroup(id)}>
      {(group) => (
        <Page
          title={`${jobName(group)} across accounts`}
          about={group.dry_run && "It only counted, and changed nothing."}
          parent={{ name: "Jobs", href: "/jobs" }}
          actions={
            group.status === "running" && (
              <Confirm opener="Stop" title="Stop this job?" submit={cancel} done="The job is stopped.">
                It stops in {counted(group.running, "account")}. It has processed {count(group.processed)}, which is not
                undone.
              </Confirm>
            )
          }
        >
          <GroupProgress group={group} />
          <Card title="Details">
            <Facts
              facts={{
                "Started by": group.started_by_name,
                Reference: group.reference,
                Started: <Time at={group.created_at} />,
                ...selectionFacts(group.selection),
              }}
            />
          </Card>
          <Card title="By account">
            <JobsOfGroup group={group} />
          </Card>
        </Page>
      )}
    </Loaded>
  );
}
