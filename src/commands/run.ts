import { agentByCommand } from "../agents/recognise";
import { maintenanceCommand, versionOrHelpCommand } from "../agents/shared/maintenance";
import { UserError } from "../base/errors";
import { getVariable, type Host, isOn, isWithin } from "../base/host";
import type { Configuration } from "../config/load";
import type { LaunchOptions } from "../config/options";
import type { LaunchRequest } from "../launch/gather";
import { launch } from "../launch/launch";
import { loadConfiguration, selectProfile } from "../launch/profile";
import { runCommand } from "../launch/run-command";
import { hasOwnHome, type Layer } from "../policy/profile";
import { inheritedDescriptors } from "../system/descriptors";
import { realPathOf } from "../system/files";
import { hasUndecodableArgument, readHost } from "../system/host";
import { say } from "../system/messages";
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

/** They need the guard, and a launch that has them without it is refused. */
function withoutNetworkSettings(configuration: Configuration): Configuration {
  const strip = (layer: Layer): Layer => {
    const settings = { ...layer.settings, network: undefined };
    return { ...layer, settings };
  };
  const definitions = [...configuration.definitions].map(([name, layers]) => [name, layers.map(strip)] as const);
  return { ...configuration, definitions: new Map(definitions) };
}

function reasonToSkipGuard({ host, command }: LaunchRequest): { name: string; reason: string } | undefined {
  const maintenance = maintenanceCommand(command);
  if (maintenance) return { name: maintenance, reason: "so that what it writes lasts" };
  // Editors and scripts ask this from the home or above it, where the guard has no project. In a project it stays guarded.
  const question = versionOrHelpCommand(command);
  if (!question || !isWithin(host, host.cwd, realPathOf(host.home) ?? host.home)) return undefined;
  return { name: question, reason: "since this folder is no project" };
}

/** A `--guard` on the command line still holds. */
function withoutGuardForMaintenance(request: LaunchRequest & { configuration: Configuration }): LaunchRequest {
  const { host, options, command, configuration } = request;
  const skip = reasonToSkipGuard(request);
  if (!skip || "guard" in options) return request;
  const { profile, marker } = selectProfile(host, options, configuration);
  if (marker || !profile.traits.isGuarded || hasOwnHome(profile)) return request;
  const { hasAllowlist } = profile.traits;
  say(`${skip.name} runs without the guard${hasAllowlist ? " or its allowlist" : ""}, ${skip.reason}.`);
  const set = [...(agentByCommand(command[0] ?? "")?.maintenanceSettings ?? []), ...(options.set ?? [])];
  const filterOnly = { guard: false, mask: false, ...options, set };
  return { ...request, options: filterOnly, configuration: withoutNetworkSettings(configuration) };
}

export type RunOptions = LaunchOptions & { readonly quiet?: boolean };

interface Caller extends Pick<LaunchRequest, "onSecret"> {
  /** The descriptors above 2 that the command is to get. */
  readonly descriptors: readonly number[];
}

export async function run(
  command: string[],
  options: RunOptions,
  { descriptors, onSecret }: Caller = { descriptors: inheritedDescriptors() },
): Promise<void> {
  if (command.length === 0) throw new UserError("there is no command to run.", "For example: envgate run -- claude");
  if (hasUndecodableArgument()) {
    throw new UserError(
      "an argument is not UTF-8, and Node would corrupt it.",
      "Send that text in a file or on standard input.",
    );
  }
  const host = readHost();
  const isQuiet = options.quiet === true || isOn(getVariable(host, "ENVGATE_QUIET"));
  const configuration = await approvedConfiguration(host, options);
  const request = withoutGuardForMaintenance({ host, options, command, configuration, isQuiet, onSecret });
  exitAs(await launch(request, (ready) => runCommand(ready, { profile: options.profile, descriptors })));
}
