export type { Action, ActionResponse, Receipt, RunView } from "../protocol/action.ts";
export type { Diagnosis, Finding } from "../protocol/diagnosis.ts";
export type { Evidence, EvidenceExport, Note } from "../protocol/evidence.ts";
export type { Failure } from "../protocol/failure.ts";
export type { Briefing, Observation, Outcome, Run, StartReply, StartRequest } from "../protocol/run.ts";
export { findSealFault, sealOf, verifyEvidence } from "../protocol/seal.ts";
export type { TraceEntry } from "../protocol/trace.ts";
export { Client, type ClientOptions } from "./client.ts";
export { ConfigurationError, ProtocolError, TavernBenchError, TransportError, TypedError } from "./errors.ts";
