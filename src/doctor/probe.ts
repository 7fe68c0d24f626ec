// Runs a small Node script as the command of a real launch, so that a check sees what a command would.
import { UserError } from "../base/errors";
import { launch } from "../launch/launch";
import { loadConfiguration, selectProfile } from "../launch/profile";
import { type Profile, profileNames } from "../policy/profile";
import type { DoctorContext } from "./context";

const TIMEOUT_SECONDS = 20;

/** `plant` gives variables to add to envgate's own environment first. `reply` is the JSON on the script's last line. */
export async function runProbe(
  doctor: DoctorContext,
  profileName: string,
  script: string,
  args: readonly string[],
  plant: (profile: Profile) => [string, string][] = () => [],
): Promise<{ launchId: string; reply: Record<string, unknown> }> {
  // A project's file that is not approved is left out: its `env` alone could make the probe run code.
  const trusted = { ...doctor.options, agent: undefined, project: doctor.isApproved && doctor.options.project };
  const configuration = await loadConfiguration(doctor.host, trusted);
  const isDefined = profileNames(configuration.definitions).includes(profileName);
  const options = { ...trusted, profile: isDefined ? profileName : "default" };
  const { profile } = selectProfile(doctor.host, options, configuration);
  const host = { ...doctor.host, env: new Map([...doctor.host.env, ...plant(profile)]) };
  const command = [process.execPath, "-e", script, ...args];

  return launch({ host, options, command, configuration, isProbe: true }, async ({ invocation, runner, context }) => {
    const { failure, stdout } = await runner.runHelper(invocation, { timeoutSeconds: TIMEOUT_SECONDS });
    const line = stdout.toString().trim().split("\n").at(-1) ?? "";
    if (failure || !/^\{.*\}$/.test(line)) {
      throw new UserError(`the probe ${failure ?? "gave no answer"}.`, "Try: envgate run -- node -e 0");
    }
    return { launchId: context.id, reply: JSON.parse(line) };
  });
}
