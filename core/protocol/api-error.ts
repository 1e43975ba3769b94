import type { Failure, ServiceCode } from "./failure.ts";
import type { JsonObject } from "./json.ts";

/** A refusal on its way to the caller. Its message must not echo what the caller sent. */
export class ApiError extends Error {
  readonly code: ServiceCode;
  readonly details: JsonObject;

  constructor(code: ServiceCode, message: string, details: JsonObject = {}) {
    super(message);
    this.code = code;
    this.details = details;
  }

  static from({ code, message, details }: Failure): ApiError {
    return new ApiError(code as ServiceCode, message, details);
  }
}

export function invalidField(field: string, message: string): ApiError {
  return new ApiError("invalid_request", message, { field });
}
