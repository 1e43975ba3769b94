import { createInterface } from "node:readline";

export interface Terminal {
  /** Resolves to the next line, or to null when the person types quit or exit, or closes the input. */
  ask(prompt: string): Promise<string | null>;
  close(): void;
}

export function openTerminal(): Terminal {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  let open = true;
  terminal.on("close", () => (open = false)).on("SIGINT", () => terminal.close());
  const lines = terminal[Symbol.asyncIterator]();
  return {
    async ask(prompt) {
      terminal.setPrompt(prompt);
      if (open) terminal.prompt();
      const { value, done } = await lines.next();
      return done || ["quit", "exit"].includes(value.trim().toLowerCase()) ? null : value;
    },
    close: () => terminal.close(),
  };
}
