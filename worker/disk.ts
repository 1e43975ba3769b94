import type { Env } from "./env.ts";

/** Says that the disk under a local lab is full. It never rejects, since it is asked while a failure is explained. */
export async function findDiskProblem({ DISK }: Env): Promise<string | null> {
  try {
    const reply = await DISK?.fetch("https://disk.invalid");
    return (reply?.ok && (await reply.text())) || null;
  } catch {
    return null;
  }
}
