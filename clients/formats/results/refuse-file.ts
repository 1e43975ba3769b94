import { FileError } from "../../cli/errors.ts";

export function refuseFile(file: string, why: string): never {
  throw new FileError(`Cannot import ${file}: ${why}.`);
}
