import { type ProgramFacts, recognise } from "../agents/recognise";
import { AGENTS } from "../agents/table";
import { type Configuration, loadConfiguration } from "../config/load";
import { type LaunchOptions, overridesFrom } from "../config/options";
import { agentMarker, chooseProfile } from "../policy/choose";
import type { Host } from "../policy/host";
import { agentContext, type LaunchFacts } from "../policy/plan";
import { type Profile, type ProfileChoice, profileNames, resolveProfile } from "../policy/profile";
import { peekText, realPathOf } from "../system/files";
import { findProgram, isScript } from "../system/program";
import { readReloaded } from "./reloads";

export interface Selection {
  readonly configuration: Configuration;
  readonly choice: ProfileChoice;
  readonly profile: Profile;
}

export interface Gathered extends Selection {
  readonly facts: LaunchFacts;
}

export async function selectProfile(host: Host, options: LaunchOptions): Promise<Selection> {
  const configuration = await loadConfiguration(host, options);
  const { definitions, choices } = configuration;
  // A mistake in a profile that is not used today should not wait for the day that it is.
  for (const name of profileNames(definitions)) if (definitions.has(name)) resolveProfile({ name }, definitions);
  const choice = chooseProfile(host, { flag: options.profile, marker: agentMarker(host, AGENTS), configured: choices });
  return { configuration, choice, profile: resolveProfile(choice, definitions, overridesFrom(host, options)) };
}

function programFacts(host: Host): ProgramFacts {
  const locate = (word: string): string | undefined =>
    findProgram(word, host) ?? (word.includes("/") ? word : undefined);
  return { realPath: (word) => realPathOf(locate(word) ?? ""), isScript: (word) => isScript(locate(word) ?? "") };
}

/** Each file is read once, so that planning twice gives the same answer. */
function frozenReader(): LaunchFacts["read"] {
  const texts = new Map<string, string | undefined>();
  return (path) => (texts.has(path) ? texts : texts.set(path, peekText(path))).get(path);
}

/** Collects everything that the plan depends on. It reads files and runs nothing. */
export async function gather(host: Host, options: LaunchOptions, command: readonly string[]): Promise<Gathered> {
  const selection = await selectProfile(host, options);
  const identity = recognise(command, options.agent, programFacts(host));
  const known = { host, profile: selection.profile, command, ...identity, read: frozenReader() };
  const reloads = identity.recognition?.agent.reloads?.(agentContext(known));
  return { ...selection, facts: { ...known, reloaded: reloads ? await readReloaded(host, reloads) : [] } };
}
