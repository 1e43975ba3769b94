import { z } from "zod";

export const LocalLabInfo = z
  .object({
    command: z.string().describe("What to type in a shell, in any folder, to run tavernbench against this lab."),
    checkout: z.string().nullable().describe("The source checkout that it runs from, if it is not an install."),
    has_user_server: z.boolean().describe("Whether it was started with --user-base-url, which a command must repeat."),
  })
  .meta({ id: "LocalLabInfo", description: "What a lab on your own machine knows about how to reach it." });
export type LocalLabInfo = z.infer<typeof LocalLabInfo>;
