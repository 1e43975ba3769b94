export type TelecomPolicy = "manual" | "workflow";

export interface CheckoutOptions {
  /** Which of telecom's two guides the agent gets. */
  telecomPolicy: TelecomPolicy;
  /** Is told of what is passed over without an error. */
  warn(message: string): void;
}
