import { counted } from "../../../core/protocol/wording.ts";
import { FileError } from "../file-error.ts";

export function refuseFile(file: string, why: string): never {
  throw new FileError(`Cannot import ${file}: ${why}.`);
}

export function refuseResults({ files }: { files: string[] }, why: string): never {
  return refuseFile(
    files.length > 1 ? `${files[0]} and ${counted(files.length - 1, "more file")}` : String(files[0]),
    why,
  );
}
