import { join } from "node:path";
import { identify } from "../../agents/recognise";
import { getVariable, isOn, tilde } from "../../base/host";
import { hasSandbox } from "../../base/platform-advice";
import { asAdvice, passed, warned } from "../../report/check";
import { realPathOf } from "../../system/files";
import { candidatesFor, findFirstOnPath } from "../../system/program";
import { isHandMadeShim, isShim, shimFolder } from "../../system/shims";
import type { CheckDefinition } from "../context";

export const shim: CheckDefinition = {
  id: "bypass.shim",
  run({ host, options, launch }) {
    // A job types no plain command, and inside a launch the shims step aside.
    if (!launch || options.ambient || isOn(getVariable(host, "CI")) || launch.facts.isInsideAgent) return undefined;
    const { recognition, profile } = launch.facts;
    const name = recognition?.agent.commands.find((it) => findFirstOnPath(it, host));
    const program = name && findFirstOnPath(name, host);
    if (!recognition || !name || !program) return undefined;
    if (isShim(program) || isHandMadeShim(program, name)) return passed(`plain ${name} goes through envgate`);

    const summary = `plain ${name} goes round envgate: it starts ${tilde(host, program)}`;
    const folder = shimFolder(host);
    if (candidatesFor(join(folder, name), host).some(isShim)) {
      return asAdvice(warned(summary, `Open a new shell, or put ${tilde(host, folder)} first on PATH.`));
    }
    const isGuarded = profile.traits.isGuarded && hasSandbox(host);
    const level = isGuarded ? " --level guard" : profile.traits.isMaskAskedFor ? " --level mask" : "";
    // setup leaves out a program that may only share the agent's name, unless it is asked for.
    const isKnown = identify(recognition.agent, name, realPathOf(program) ?? program) === "agent";
    const command = `envgate setup${level}${isKnown ? "" : ` --shim ${name}`}`;
    return asAdvice(warned(summary, `To protect it however you start it:\n${command}`));
  },
};
