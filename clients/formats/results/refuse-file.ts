import { FileError } from "../file-error.ts";

export function refuseFile(file: string, why: string): never {
  throw new FileError(`Cannot import ${file}: ${why}.`);
}
