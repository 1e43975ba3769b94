import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { megabytes } from "../../core/protocol/figures.ts";
import type { Quota, Status } from "../../core/protocol/status.ts";
import { lab } from "../api.ts";
import { Facts, pairs, Time } from "../components/labels.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Table } from "../components/table.tsx";

const REFRESH_MS = 15_000;

export function LabStatus(): ReactNode {
  const query = useQuery({ queryKey: ["status"], queryFn: () => lab.status(), refetchInterval: REFRESH_MS });
  return (
    <Loaded query={query}>
      {({ release, account, lab, problems }) => (
        <>
          {problems.length === 0 && <p className="muted">The lab, at release {release}, has found nothing wrong.</p>}
          {problems.map((problem) => (
            <p key={problem} className="error">
              {problem}
            </p>
          ))}
          <section className="card stack" aria-label="Your account">
            <h2>Your account</h2>
            <Facts
              rows={[
                ["Active runs", quotaText(account.active_runs)],
                ["Stored", quotaText(account.stored_bytes, megabytes)],
                ["Model tokens this month", quotaText(account.model_tokens)],
              ]}
            />
          </section>
          {lab && <WholeLab {...lab} />}
        </>
      )}
    </Loaded>
  );
}

function WholeLab({ active_runs, hand_overs_waiting, database_bytes, sweeps }: NonNullable<Status["lab"]>): ReactNode {
  return (
    <section className="card stack" aria-label="The whole lab">
      <h2>The whole lab</h2>
      <Facts
        rows={[
          ["Active runs", active_runs],
          ["Hand-overs waiting", hand_overs_waiting],
          ["Database", quotaText(database_bytes, megabytes)],
        ]}
      />
      {sweeps.length === 0 ? (
        <p>No sweep has run yet.</p>
      ) : (
        <Table
          label="Last sweeps"
          stacks
          rows={sweeps}
          keyOf={({ name }) => name}
          columns={[
            ["Last sweep", ({ name }) => name],
            ["Finished", ({ finished_at }) => <Time at={finished_at} />],
            [
              "Result",
              ({ ok }) => <span className={`badge ${ok ? "passed" : "failed"}`}>{ok ? "done" : "failed"}</span>,
            ],
            ["Counts", ({ counts }) => pairs(counts).replaceAll("_", " ")],
          ]}
        />
      )}
    </section>
  );
}

function quotaText({ used, limit }: Quota, format = (count: number) => count.toLocaleString("en")): string {
  return `${format(used)} of ${format(limit)}`;
}
