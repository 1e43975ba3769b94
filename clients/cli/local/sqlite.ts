import type { DatabaseSync } from "node:sqlite";

export function openDatabase(path: string): DatabaseSync {
  // Node 22 warns that node:sqlite is experimental, which would corrupt the JSON errors on standard error.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return new (process.getBuiltinModule("node:sqlite").DatabaseSync)(path);
  } finally {
    process.emitWarning = emitWarning;
  }
}
