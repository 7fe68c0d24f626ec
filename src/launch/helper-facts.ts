// envgate's helpers run outside a boundary, so they must come from no file or folder that the agent can change.
import { UserError } from "../base/errors";
import { expandPath } from "../base/host";
import { secretSources } from "../policy/profile";
import type { LaunchPlan } from "../protections/contribution";
import type { Confinement, LaunchFacts } from "../protections/facts";
import { statOf } from "../system/files";

function refuseChangeableFiles({ host, root }: LaunchFacts, confinement: Confinement, words: readonly string[]): void {
  for (const word of words.filter((it) => /[./]/.test(it))) {
    const path = expandPath(host, word.replace(/^-[\w-]+=/, ""), root);
    // A folder is usually what the program works on, and not its code.
    if (!statOf(path)?.isFile() || !confinement.canChange(path)) continue;
    throw new UserError(
      `${path} would run outside the sandbox, and the agent can change it.`,
      "Move it out of the project, or list it under sandbox.read.",
    );
  }
}

/** The facts for finding and starting helpers. It throws if the agent could change a file that one of them runs. */
export function factsForHelpers(facts: LaunchFacts, plan: LaunchPlan): LaunchFacts {
  const { host, profile, confinement } = facts;
  if (!profile.traits.isConfined) return facts;
  if (!confinement) throw plan.refusals[0];
  const secretCommands = secretSources(profile).flatMap(({ command }) => command ?? []);
  refuseChangeableFiles(facts, confinement, [...secretCommands, ...plan.access.runsOutside]);
  const folders = (host.env.get("PATH") ?? "").split(":");
  const trusted = folders.filter((folder) => folder.startsWith("/") && !confinement.canChange(folder));
  return { ...facts, host: { ...host, env: new Map([...host.env, ["PATH", trusted.join(":")]]) } };
}
