import type { AgentFlags } from "./agent/flags.ts";
import type { KeepFlag } from "./agent/instructions.ts";
import type { DomainFlags } from "./domain-flags.ts";
import type { ReportFlags } from "./report/flags.ts";
import type { FaultFlags } from "./stress-flags.ts";
import type { UserFlags } from "./user-flags.ts";

export interface RunFlags extends AgentFlags, KeepFlag, DomainFlags, UserFlags, FaultFlags, ReportFlags {
  scenario?: string;
  trials?: number;
  taskIds?: string[];
  dataset?: string;
  split?: string;
  maxActions?: number;
  label?: string;
  rules?: string;
  resume?: string;
  vary?: string[];
}
