import type { Agent, Recognition } from "./agent";
import { AGENTS, agentById } from "./index";

/** What only the file system knows about a word of the command. */
export interface ProgramFacts {
  /** Where it leads, through PATH and symbolic links. */
  readonly realPath: (word: string) => string | undefined;
  readonly isScript: (word: string) => boolean;
}

export const NO_PROGRAM_FACTS: ProgramFacts = { realPath: () => undefined, isScript: () => false };

const stem = (path: string): string =>
  (path.split(/[\\/]/).at(-1) ?? "").replace(/^(.*)\.(exe|cmd|bat|ps1)$/i, (_, name: string) => name.toLowerCase());

export const agentByCommand = (path: string): Agent | undefined =>
  AGENTS.find((agent) => agent.commands.includes(stem(path)));

/** A version or tag may follow the name, but not `@npm:other` or a URL, which fetch another package. */
function agentByPackage(spec: string): Agent | undefined {
  const name = /^(@?[^@]+)(@[\w^~<>=*-][\w.^~<>=*+-]*)?$/.exec(spec)?.[1] ?? "";
  return /\.t(ar|gz|ar\.gz)$/.test(spec) ? undefined : AGENTS.find((agent) => agent.packages.includes(name));
}

const packageOf = (slashed: string): string =>
  /(?:^|\/)node_modules\/((?:@[^/]+\/)?[^/]+)\/(?!.*node_modules\/)/.exec(slashed)?.[1] ?? "";

/** The agent with this command's name, unless the path or the arguments show another program of that name. */
function agentByName(command: string, realPath: string, args: readonly string[]): Agent | undefined {
  const agent = agentByCommand(command);
  if (!agent?.namesakes) return agent;
  const slashed = realPath.replaceAll("\\", "/");
  const owner = packageOf(slashed);
  if (agent.packages.includes(owner)) return agent;
  // pnpm, and npm on Windows, put a script in `.bin` in place of a link.
  const isInOtherPackage = owner !== "" && owner !== ".bin";
  const { installedAs, takes } = agent.namesakes;
  return isInOtherPackage || installedAs?.test(slashed) || takes?.(args) ? undefined : agent;
}

function agentByFile(path: string, args: readonly string[]): Agent | undefined {
  const slashed = path.replaceAll("\\", "/");
  if (slashed.split("/node_modules/").at(-1)?.split("/").includes("..")) return undefined;
  const installed = agentByPackage(packageOf(slashed)) ?? AGENTS.find(({ installedAs }) => installedAs?.test(slashed));
  return installed ?? agentByName(path, path, args);
}

/** Whether a program that has one of this agent's commands for its name is the agent, to judge by its real path. */
export function identify(agent: Agent, command: string, realPath: string): "agent" | "other" | "unknown" {
  const slashed = realPath.replaceAll("\\", "/");
  if (!agent.namesakes || agent.packages.includes(packageOf(slashed))) return "agent";
  return agentByName(command, realPath, []) ? "unknown" : "other";
}

const RUNNERS = ["npx", "bunx", "pnpx", "bun x", "pnpm dlx", "yarn dlx", "npm exec", "npm x"];

// Any other flag may take the next word as its value, or change what is fetched or run.
const HARMLESS_RUNNER_FLAG =
  /^(--|-[yqs]|--(yes|no|quiet|silent|bun|no-install|offline|prefer-(on|off)line|loglevel=\w+))$/;
const HARMLESS_NODE_FLAG =
  /^--(|no-[\w-]+|trace-[\w-]*(warnings|deprecation)|enable-source-maps|use-\w+-ca|max-old-space-size=\d+)$/;

function behindRunner(command: readonly string[]): Recognition | undefined {
  const program = stem(command[0] ?? "");
  const runner = RUNNERS.find((it) => it === program || it === `${program} ${command[1]}`);
  if (!runner) return undefined;
  const packages: string[] = [];
  let at = runner.split(" ").length;
  for (let word = command[at]; word?.startsWith("-"); word = command[++at]) {
    if (word === "-p" || word === "--package") packages.push(command[++at] ?? "");
    else if (/^(-p|--package)=/.test(word)) packages.push(word.slice(word.indexOf("=") + 1));
    else if (!HARMLESS_RUNNER_FLAG.test(word)) return undefined;
  }
  const target = command[at] ?? "";
  const agent = agentByPackage(packages[0] ?? target);
  if (!agent || packages.length > 1 || (packages.length === 1 && !agent.commands.includes(target))) return undefined;
  const launcher = command.slice(0, at + 1);
  const args = command.slice(at + 1);
  if (program !== "npm" || launcher.includes("--")) return { agent, launcher, args };
  // npm keeps for itself every flag before a `--`.
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  if (args.slice(0, end).some((arg) => arg.startsWith("-"))) return { agent, launcher: undefined, args };
  return { agent, launcher: [...launcher, "--"], args: args.filter((_, index) => index !== end) };
}

const splitAt = (agent: Agent, command: readonly string[], at: number): Recognition => ({
  agent,
  launcher: command.slice(0, at + 1),
  args: command.slice(at + 1),
});

function behindNode(command: readonly string[], facts: ProgramFacts): Recognition | undefined {
  if (!/^(node|nodejs|bun)$/.test(stem(command[0] ?? ""))) return undefined;
  const at = command.findIndex((word, index) => index > 0 && !word.startsWith("-"));
  const script = command[at];
  if (script === undefined || !command.slice(1, at).every((flag) => HARMLESS_NODE_FLAG.test(flag))) return undefined;
  const path = facts.realPath(/[\\/]/.test(script) ? script : `./${script}`) ?? script;
  const agent = agentByFile(path, command.slice(at + 1));
  return agent && splitAt(agent, command, at);
}

function detect(command: readonly string[], facts: ProgramFacts): Recognition | undefined {
  const [program = "", ...args] = command;
  // A name that no other program has settles it, without a look at the file system.
  const named = agentByCommand(program);
  if (named && !named.namesakes) return splitAt(named, command, 0);
  const path = facts.realPath(program) ?? program;
  const agent = agentByName(program, path, args) ?? agentByFile(path, args);
  return agent ? splitAt(agent, command, 0) : (behindRunner(command) ?? behindNode(command, facts));
}

/** With `--agent`, flags go after the agent's own name if it is there, or to a script, which should hand them on. */
function wrapped(agent: Agent, command: readonly string[], facts: ProgramFacts): Recognition {
  for (let start = 0; start < command.length; start++) {
    const inner = detect(command.slice(start), start === 0 ? facts : NO_PROGRAM_FACTS);
    if (inner?.agent !== agent) continue;
    return { ...inner, launcher: inner.launcher && [...command.slice(0, start), ...inner.launcher] };
  }
  if (command.length === 0) return splitAt(agent, agent.commands.slice(0, 1), 0);
  if (agentByCommand(command[0] ?? "") === agent || facts.isScript(command[0] ?? "")) return splitAt(agent, command, 0);
  const runsScript =
    /^(sh|bash|zsh|dash|node|python3?)$/.test(stem(command[0] ?? "")) && /^[^-]/.test(command[1] ?? "");
  return runsScript ? splitAt(agent, command, 1) : { agent, launcher: undefined, args: [] };
}

const PREFIX_PROGRAMS =
  /^(env|sh|bash|zsh|dash|nice|nohup|time|timeout|sudo|node|npx|bunx?|pnpm|yarn|npm|uvx?|pipx|mise)$/;

function lookalikeAgent(command: readonly string[]): string | undefined {
  const program = stem(command[0] ?? "");
  const suspects = PREFIX_PROGRAMS.test(program)
    ? command.slice(1, 5).filter((word) => !word.startsWith("-"))
    : [program];
  const words = suspects.flatMap((word) =>
    stem(word.trim().split(/\s/, 1)[0] ?? "")
      .toLowerCase()
      .split(/[^a-z]+/),
  );
  // A common word is part of many names, so only the whole name counts.
  const resembles = ({ id, commands, namesakes }: Agent): boolean =>
    namesakes
      ? suspects.some((word) => commands.includes(stem(word))) && !namesakes.takes?.(command.slice(1))
      : words.includes(id);
  return AGENTS.find(resembles)?.id;
}

export function recognise(
  command: readonly string[],
  forcedId: string | undefined,
  facts: ProgramFacts,
): { recognition: Recognition | undefined; lookalike: string | undefined } {
  const recognition = forcedId === undefined ? detect(command, facts) : wrapped(agentById(forcedId), command, facts);
  if (!recognition) return { recognition, lookalike: lookalikeAgent(command) };
  const program = recognition.agent.versionInPath && recognition.launcher?.at(-1);
  return { recognition: { ...recognition, realPath: program && facts.realPath(program) }, lookalike: undefined };
}
