import { UserError } from "../base/errors";
import { getVariable, isOn } from "../base/host";
import type { LaunchOptions } from "../config/options";
import { gather } from "../launch/gather";
import { launch } from "../launch/launch";
import { inheritedDescriptors } from "../system/descriptors";
import { hasUndecodableArgument, readHost } from "../system/host";
import { exitAs } from "../system/spawn";

export async function run(command: string[], options: LaunchOptions & { quiet?: boolean }): Promise<void> {
  const descriptors = inheritedDescriptors();
  if (command.length === 0) throw new UserError("there is no command to run.", "For example: envgate run -- claude");
  if (hasUndecodableArgument()) {
    throw new UserError(
      "an argument is not UTF-8, and Node would corrupt it.",
      "Send that text in a file or on standard input.",
    );
  }
  const host = readHost();
  const quiet = options.quiet === true || isOn(getVariable(host, "ENVGATE_QUIET"));
  let gathered = await gather(host, options, command);
  const { project } = gathered.configuration;
  if (project && project.approval !== "approved") {
    (await import("./approval")).offerApproval(host, project, gathered);
    gathered = await gather(host, options, command);
  }
  exitAs(await launch(gathered, { quiet, descriptors }));
}
