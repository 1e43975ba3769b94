import { cpus } from "node:os";
import { sandbox } from "../support/command.ts";
import { benchActions } from "./actions.ts";
import { benchDiagnosis } from "./diagnosis.ts";
import { benchEpisodes } from "./episodes.ts";
import { benchService } from "./service.ts";

console.log(
  `${cpus().length} × ${cpus()[0].model}, Node ${process.version}, local workerd. The target for an action is 1.3× the bare floor.`,
);
await benchService();
const box = sandbox();
try {
  const lab = await box.serve();
  await benchActions(box, lab);
  await benchEpisodes(lab);
  await benchDiagnosis(lab);
} finally {
  await box.dispose();
}
