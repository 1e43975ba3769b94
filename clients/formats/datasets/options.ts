export type TelecomPolicy = "manual" | "workflow";

export interface CheckoutOptions {
  /** Which of telecom's two guides the agent gets. */
  telecomPolicy: TelecomPolicy;
  /** Receives a warning for anything that is skipped without an error, such as an unknown domain or field. */
  warn(message: string): void;
}
