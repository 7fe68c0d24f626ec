import { expect } from "vitest";
import { ENVGATE, type MachineOptions, runInMachine } from "./machine";
import { RECIPES } from "./recipes";

export interface DriveOptions extends MachineOptions {
  /** Options of `envgate run`. */
  flags?: string[];
  /** The Node that envgate runs on; `false` starts the agent without envgate. */
  envgate?: keyof typeof ENVGATE | false;
  /** Replaces the agent's usual command line. */
  argv?: string[];
  extraArgs?: string[];
  /** Runs it in a terminal until the model has answered. `stdout` is then a JSON list of the running commands. */
  terminal?: boolean;
}

/**
 * Starts a real agent behind `envgate run` for one prompt. `env` and `files` add to the agent's recipe.
 * Agents have races of their own, so one that talked to the model and then failed gets a second try. What leaked in
 * the first try still counts.
 */
export async function driveAgent(agent: string, options: DriveOptions = {}) {
  const first = await driveOnce(agent, options);
  if (first.exit === 0 || first.requests.length === 0) return first;
  const second = await driveOnce(agent, options);
  return {
    ...second,
    output: first.output + second.output,
    leaked: [...new Set([...first.leaked, ...second.leaked])],
  };
}

function driveOnce(agent: string, options: DriveOptions = {}) {
  const recipe = RECIPES[agent];
  const { flags = [], envgate = "this Node", argv = recipe.argv, extraArgs = [], terminal } = options;
  const driver = terminal ? ["node", "/mnt/machine/prompt-in-terminal.mjs"] : [];
  const launcher = envgate ? [...ENVGATE[envgate], "run", ...flags, "--"] : [];
  return runInMachine([...driver, ...launcher, ...argv, ...extraArgs], {
    ...recipe,
    ...options,
    env: { ...recipe.env, ...options.env },
    files: { ...recipe.files, ...options.files },
  });
}

type Run = Awaited<ReturnType<typeof runInMachine>>;

/** The agent signed in, ran the model's command and ended well. */
export function expectWorked({ exit, ran, authenticated, output, toModel }: Run) {
  const evidence = `${output.slice(-3000)}\nThe model saw: ${toModel.slice(0, 1000)}\n`;
  expect({ exit, ran, authenticated }, evidence).toEqual({ exit: 0, ran: true, authenticated: true });
}

/** What reached the model besides the agent's own key. */
export const foreignLeaks = (run: Run) => run.leaked.filter((label) => label !== "own");
