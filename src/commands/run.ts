import { UserError } from "../base/errors";
import { getVariable, type Host, isOn } from "../base/host";
import type { Configuration } from "../config/load";
import type { LaunchOptions } from "../config/options";
import { launch } from "../launch/launch";
import { loadConfiguration, selectProfile } from "../launch/profile";
import { runCommand } from "../launch/run-command";
import { inheritedDescriptors } from "../system/descriptors";
import { hasUndecodableArgument, readHost } from "../system/host";
import { exitAs } from "../system/spawn";

/** Offers to approve the project's file if it is not approved, and throws if the user does not. */
async function approvedConfiguration(host: Host, options: LaunchOptions): Promise<Configuration> {
  const configuration = await loadConfiguration(host, options);
  const { project } = configuration;
  if (!project || project.approval === "approved") return configuration;
  const { offerApproval } = await import("./approval");
  offerApproval(host, project, selectProfile(host, options, configuration));
  return loadConfiguration(host, options);
}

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
  const configuration = await approvedConfiguration(host, options);
  const request = { host, options, command, configuration };
  exitAs(await launch(request, (ready) => runCommand(ready, { quiet, descriptors })));
}
