// Which programs get a shim. One that only shares an agent's name would lose its credentials behind it.
import { dirname, join, resolve } from "node:path";
import { AGENTS } from "../agents";
import type { Agent } from "../agents/agent";
import { identify } from "../agents/recognise";
import { UserError } from "../base/errors";
import { type Host, pathsOf, tilde } from "../base/host";
import { isMissing, realPathOf } from "../system/files";
import { findProgram } from "../system/program";
import { isShim, shimFolder } from "../system/shims";
import { type ShimTarget, shimFiles } from "./shim-scripts";

const ownScript = (): string => resolve(__dirname, "..", "bin", "envgate.js");

function findAgentProgram(host: Host, { programInHome }: Agent, command: string): string | undefined {
  return findProgram(command, host) ?? (programInHome && findProgram(join(host.home, programInHome), host));
}

function identifyProgram(host: Host, agent: Agent, target: ShimTarget): ReturnType<typeof identify> {
  const { command, program } = target;
  const identity = identify(agent, command, realPathOf(program) ?? program);
  if (identity !== "unknown") return identity;
  // On Windows, npm puts a script beside node_modules in place of a link.
  const isBesidePackage = agent.packages.some((name) => !isMissing(join(dirname(program), "node_modules", name)));
  // The user has said so in an earlier run.
  const hasShim = shimFiles(host, target).some(([name]) => isShim(pathsOf(host).join(shimFolder(host), name)));
  return isBesidePackage || hasShim ? "agent" : "unknown";
}

/** `confirmed` are the commands that the user says are agents. The notes name each program that is left out. */
export function installedAgents(host: Host, confirmed: readonly string[]): { agents: ShimTarget[]; notes: string[] } {
  const agents: ShimTarget[] = [];
  const notes: string[] = [];
  for (const agent of AGENTS) {
    for (const command of agent.commands) {
      const program = findAgentProgram(host, agent, command);
      if (!program) continue;
      const target = { command, program, node: process.execPath, envgate: ownScript() };
      const identity = confirmed.includes(command) ? "agent" : identifyProgram(host, agent, target);
      const shown = tilde(host, program);
      if (identity === "agent") agents.push(target);
      else if (identity === "other") notes.push(`${shown} gets no shim: it is another program with an agent's name.`);
      else
        notes.push(
          `${shown} gets no shim, as other programs have that name. If it is the agent, add --shim ${command}.`,
        );
    }
  }
  const absent = confirmed.find((command) => !agents.some((it) => it.command === command));
  if (absent !== undefined) {
    throw new UserError(`--shim ${absent} names no agent that is on PATH.`, "Give the agent's command, such as goose.");
  }
  return { agents, notes };
}
