import { cpus } from "node:os";
import { sandbox } from "../support/command.ts";
import { benchActions } from "./actions.ts";

console.log(
  `${cpus().length} × ${cpus()[0].model}, Node ${process.version}, local workerd. The target for an action is 1.3× the bare floor.`,
);
const box = sandbox();
try {
  await benchActions(box, await box.serve());
} finally {
  await box.dispose();
}
