import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { LIMITS } from "../../core/protocol/limits.ts";
import { type RunQuery, RunStatus, Verdict } from "../../core/protocol/run.ts";
import { LOG_SCENARIO } from "../../scenarios/logs/wire.ts";
import { OWN_SCENARIO } from "../../scenarios/tau/wire.ts";
import { lab } from "../api.ts";

const TEXT_FILTERS = { cause: "Cause", config_label: "Configuration", participant_code: "Participant" };
const DATE_FILTERS = { from: "From", to: "To" };
const API_FILTERS = ["scenario_id", "verdict", "status", "trial_set_id", ...Object.keys(TEXT_FILTERS)];

/**
 * Turns the page's URL parameters into an API query. The filters are the API's own, except for `from` and `to`, which
 * are inclusive dates in the viewer's time zone.
 */
export function queryOf(params: URLSearchParams): RunQuery {
  const midnight = (name: string, daysLater: number) => {
    const day = params.get(name);
    if (!day) return undefined;
    const time = new Date(`${day}T00:00`);
    if (Number.isNaN(time.setDate(time.getDate() + daysLater)))
      throw new Error(`"${name}" must be a date, such as 2026-08-28.`);
    return time.toISOString();
  };
  return {
    ...Object.fromEntries([...params].filter(([name, value]) => API_FILTERS.includes(name) && value !== "")),
    started_from: midnight("from", 0),
    started_before: midnight("to", 1),
  };
}

interface Props {
  params: URLSearchParams;
  onChange(params: URLSearchParams): void;
}

export function Filters({ params, onChange }: Props): ReactNode {
  const scenarios = useQuery({ queryKey: ["scenarios"], queryFn: () => lab.listScenarios(), staleTime: Infinity });
  const apply = (form: HTMLFormElement | null) => {
    const fields = [...new FormData(form ?? undefined)].map(([name, value]) => [name, String(value)]);
    onChange(new URLSearchParams(fields.filter(([, value]) => value !== "")));
  };
  const menu = (name: string, label: string, options: readonly string[]) => (
    <label>
      {label}
      <select name={name} value={params.get(name) ?? ""} onChange={({ target }) => apply(target.form)}>
        <option value="">any</option>
        {[...new Set([...options, ...params.getAll(name)])].map((option) => (
          <option key={option} value={option}>
            {name === "scenario_id" && option === OWN_SCENARIO ? "your own domains" : option}
          </option>
        ))}
      </select>
    </label>
  );
  const input =
    (type: string) =>
    ([name, label]: [string, string]) => (
      <label key={name}>
        {label}
        <input
          key={params.get(name)}
          name={name}
          type={type}
          maxLength={LIMITS.labelChars}
          defaultValue={params.get(name) ?? ""}
        />
      </label>
    );

  return (
    <search>
      <form
        className="inline filters"
        onSubmit={(event) => {
          event.preventDefault();
          apply(event.currentTarget);
        }}
      >
        {menu("scenario_id", "Scenario", [...(scenarios.data?.map(({ id }) => id) ?? []), OWN_SCENARIO, LOG_SCENARIO])}
        {menu("verdict", "Verdict", Verdict.options)}
        {menu("status", "Status", RunStatus.options)}
        {Object.entries({ ...TEXT_FILTERS, ...(params.has("trial_set_id") && { trial_set_id: "Trial set" }) }).map(
          input("text"),
        )}
        {Object.entries(DATE_FILTERS).map(input("date"))}
        <button type="submit">Filter</button>
        {params.size > 0 && (
          <Link href="/runs" className="button">
            Clear
          </Link>
        )}
      </form>
    </search>
  );
}
