import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type InputHTMLAttributes, type ReactNode, useLayoutEffect, useRef } from "react";
import { Link } from "wouter";
import { LIMITS } from "../../core/protocol/limits.ts";
import { RunStatus, Verdict } from "../../core/protocol/run.ts";
import { type FilterName, RunQuery } from "../../core/protocol/run-list.ts";
import { LOG_SCENARIO } from "../../scenarios/logs/wire.ts";
import { OWN_SCENARIO } from "../../scenarios/tau/wire.ts";
import { lab, REPORT_REFRESH_MS } from "../api.ts";

const API_FILTERS: string[] = RunQuery.omit({ limit: true, cursor: true }).keyof().options;
/** These are folded away unless one is in use, which leaves room for the runs. */
const RARER_FILTERS = ["dataset", "scenario_id", "status", "config_label", "participant_code", "from", "to"];
const SHORT_ID_CHARS = 20;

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
  /** The names of the newest trial sets, by id. */
  setNames: ReadonlyMap<string, string>;
  onChange(params: URLSearchParams): void;
}

type Choice = [value: string, title: string];

export function Filters({ params, setNames, onChange }: Props): ReactNode {
  const setId = params.get("trial_set_id") || undefined;
  const scenarios = useQuery({ queryKey: ["scenarios"], queryFn: () => lab.listScenarios(), staleTime: Infinity });
  const { data: values } = useQuery({
    queryKey: ["run-filters", setId],
    queryFn: () => lab.listRunFilters({ trial_set_id: setId }),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => !state.error && REPORT_REFRESH_MS,
  });
  const formRef = useRef<HTMLFormElement>(null);
  // Text that was typed and never applied must not apply later, so it is dropped whenever the address changes.
  useLayoutEffect(() => showInFields(formRef.current, params), [params]);
  const rarerRef = useRef<HTMLDetailsElement>(null);
  // Only the visitor closes the fold, so that it does not vanish when its last filter is taken off.
  useLayoutEffect(() => {
    if (rarerRef.current && RARER_FILTERS.some((name) => params.has(name))) rarerRef.current.open = true;
  }, [params]);
  const apply = (form: HTMLFormElement | null) => {
    const fields = [...new FormData(form ?? undefined)].map(([name, value]) => [name, String(value)]);
    const next = new URLSearchParams(fields.filter(([, value]) => value !== ""));
    if (!next.has("trial_set_id")) next.delete("text");
    onChange(next);
  };

  const menu = (name: string, label: string, choices: Iterable<Choice>) => (
    <label>
      {label}
      <select name={name} value={params.get(name) ?? ""} onChange={({ target }) => apply(target.form)}>
        <option value="">any</option>
        {withChosen([...choices], params.get(name)).map(([value, title]) => (
          <option key={value} value={value}>
            {title}
          </option>
        ))}
      </select>
    </label>
  );
  const existing = (name: FilterName) =>
    (values?.[name] ?? []).map(({ value, title, count }): Choice => {
      const id = name === "dataset" ? `, ${value.slice(0, SHORT_ID_CHARS)}` : "";
      return [value, `${title}${id}${count === undefined ? "" : ` (${count})`}`];
    });
  const input = (name: string, label: string, attributes: InputHTMLAttributes<HTMLInputElement> = {}) => (
    <label>
      {label}
      <input name={name} maxLength={LIMITS.labelChars} {...attributes} />
    </label>
  );

  return (
    <search>
      <form
        ref={formRef}
        className="stack filters"
        onSubmit={(event) => {
          event.preventDefault();
          apply(event.currentTarget);
        }}
      >
        <div className="fields">
          {menu("trial_set_id", "Trial set", setNames)}
          {input("text", "Words", { type: "search", disabled: !setId, placeholder: setId ? "" : "Choose a set first" })}
          {input("task_id", "Task", { list: "tasks", maxLength: LIMITS.taskIdChars, autoComplete: "off" })}
          {menu("verdict", "Verdict", Verdict.options.map(asItIs))}
          {menu("owner", "Whose fault", existing("owner"))}
          {menu("cause", "Cause", existing("cause"))}
          {menu("finding", "Finding", existing("finding"))}
          {menu("tool", "Tool", existing("tool"))}
        </div>
        <datalist id="tasks">
          {values?.task_id.map(({ value }) => (
            <option key={value} value={value} />
          ))}
        </datalist>
        <details ref={rarerRef}>
          <summary>More filters</summary>
          <div className="fields">
            {menu("dataset", "Data set", existing("dataset"))}
            {menu("scenario_id", "Scenario", [
              ...(scenarios.data?.map(({ id }) => asItIs(id)) ?? []),
              [OWN_SCENARIO, "your own domains"],
              asItIs(LOG_SCENARIO),
            ])}
            {menu("status", "Status", RunStatus.options.map(asItIs))}
            {input("config_label", "Configuration")}
            {input("participant_code", "Participant")}
            {input("from", "From", { type: "date" })}
            {input("to", "To", { type: "date" })}
          </div>
        </details>
        <div className="inline">
          <button type="submit">Filter</button>
          <Link href="/runs" className="button" onClick={() => showInFields(formRef.current, new URLSearchParams())}>
            Clear
          </Link>
        </div>
      </form>
    </search>
  );
}

function showInFields(form: HTMLFormElement | null, params: URLSearchParams): void {
  for (const input of form?.querySelectorAll("input") ?? []) input.value = params.get(input.name) ?? "";
}

function asItIs(value: string): Choice {
  return [value, value];
}

/** A value from the URL is shown even if no run has it, since it is being applied. */
function withChosen(choices: Choice[], chosen: string | null): Choice[] {
  return chosen && !choices.some(([value]) => value === chosen) ? [...choices, asItIs(chosen)] : choices;
}
