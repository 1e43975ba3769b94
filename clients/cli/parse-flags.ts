import { InvalidArgumentError } from "commander";
import { Name } from "../../core/protocol/fields.ts";
import { LIMITS } from "../../core/protocol/limits.ts";

export function wholeNumber(low: number, high: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= low && Number(text) <= high) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${low} to ${high}.`);
  };
}

/** Parses a fraction from 0 to 1, written as 0.8 or as 80%. */
export function share(text: string): number {
  const [, digits, percent] = /^(\d+(?:\.\d*)?|\.\d+)(%?)$/.exec(text.trim()) ?? [];
  const value = Number(digits) / (percent ? 100 : 1);
  if (value <= 1) return value;
  throw new InvalidArgumentError("It must be a share from 0 to 1, such as 0.8 or 80%.");
}

export function seconds(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("It must be a number of seconds above 0.");
}

/** Parses a number that is 0 or more, written as 2.5 or as $2.50. */
export function amount(text: string): number {
  const [, digits] = /^\$?(\d+(?:\.\d*)?|\.\d+)$/.exec(text.trim()) ?? [];
  if (digits !== undefined) return Number(digits);
  throw new InvalidArgumentError("It must be a number, 0 or more, such as 0.5.");
}

export function label(text: string): string {
  if (Name.safeParse(text).success) return text;
  throw new InvalidArgumentError(
    `It must have 1 to ${LIMITS.labelChars} characters, and not only spaces or invisible ones.`,
  );
}

export function commaList(text: string): string[] {
  return text
    .split(",")
    .map((item) => item.trim())
    .filter((item) => item !== "");
}

export function isTrialSetId(id: string): boolean {
  return /^set_[0-9a-f]+$/.test(id);
}
