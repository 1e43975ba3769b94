import type { Client } from "../../sdk/client.ts";
import { TavernBenchError, TypedError } from "../../sdk/errors.ts";

/**
 * Adds to an error that stopped work on some trial sets what has become of that work. `ifKept` is said unless one of
 * the sets has been deleted, which takes its runs with it.
 */
export async function tellWhatIsKept(client: Client, error: unknown, setIds: string[], ifKept: string): Promise<void> {
  if (!(error instanceof TavernBenchError)) return;
  // Only a refusal can come from a deletion. After an outage, asking the lab again would only delay the message.
  const isRefusal = error instanceof TypedError && error.status < 500;
  const areGone = isRefusal ? await Promise.all(setIds.map((id) => isGone(client, id))) : [];
  const [gone, kept] = [true, false].map((wanted) => setIds.filter((_, index) => areGone[index] === wanted).join(", "));
  if (!gone) error.message += ` ${ifKept}`;
  else
    error.message = `Stopped, because ${gone} has been deleted or has expired, with all its runs. It cannot be resumed.${kept && ` What was played in ${kept} is kept.`}`;
}

function isGone(client: Client, setId: string): Promise<boolean> {
  return client.getTrialSet(setId).then(
    () => false,
    (error: unknown) => error instanceof TypedError && error.code === "trial_set_not_found",
  );
}
