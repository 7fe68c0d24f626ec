import { resolveSecrets } from "../config/secrets";
import type { LaunchPlan } from "../protections/contribution";
import { childHost } from "../protections/facts";
import type { LaunchContext } from "../protections/launch-context";
import { requireProgram } from "../system/program";
import type { Invocation } from "../system/spawn";
import { type Runner, supervise } from "../system/supervisor";
import { Launch } from "./context";
import { gather, type LaunchRequest } from "./gather";
import { factsForHelpers } from "./helper-facts";
import { mustRunScript, runScript, saveSnapshot, tellExports } from "./init-script";
import { launchEvent } from "./launch-event";
import { planOrRefuse } from "./plan";
import { writePlannedFiles } from "./write-files";

export interface ReadyCommand {
  readonly plan: LaunchPlan;
  readonly invocation: Invocation;
  /** The only way to start the invocation, since it may put a boundary round it. */
  readonly runner: Runner;
  readonly context: LaunchContext;
}

/** A whole launch. `run` starts the command: at the user's terminal, or as the doctor's probe. */
export async function launch<Result>(
  request: LaunchRequest,
  run: (command: ReadyCommand) => Promise<Result>,
): Promise<Result> {
  // 1. Gather the facts.
  const gathered = await gather(request);
  let { facts } = gathered;
  return supervise(async (supervisor) => {
    const context = new Launch(facts, supervisor, request.isQuiet, request.onSecret);
    const launchId = context.id;
    // 2. Draft the plan, so that nothing runs for a launch that will be refused. init_script can change the draft.
    let draft = planOrRefuse(facts, { launchId });
    const isScriptRun = mustRunScript(gathered);
    if (isScriptRun) {
      facts = await runScript(gathered, context);
      if (context.onSecret) tellExports(facts, context.onSecret);
      draft = planOrRefuse(facts, { launchId });
    }
    const program = requireProgram(draft.command[0] ?? "", childHost(facts.host, draft.env));
    context.facts = factsForHelpers(facts, draft);

    // 3. Start each protection, and resolve the secrets.
    const running = new Map<string, unknown>();
    for (const protection of facts.protections.filter(({ id }) => facts.planners.has(id))) {
      const started = await protection.start?.(draft.contributions.get(protection.id)?.plan, context);
      if (started !== undefined) running.set(protection.id, started);
    }
    const secrets = await resolveSecrets(facts.profile.secrets, context.facts, supervisor.runHelper, context.onSecret);
    if (isScriptRun && !request.isProbe) saveSnapshot(gathered, facts, [...secrets.values()]);

    // 4. Make the final plan, with real values where the draft has placeholders.
    const launchFolder = draft.files.length + draft.folders.length > 0 ? context.folder() : undefined;
    const isDraftFinal = running.size === 0 && secrets.size === 0 && launchFolder === undefined;
    const resources = { launchId, secrets, launchFolder, running };
    const plan = isDraftFinal ? draft : planOrRefuse(facts, resources);
    for (const { boundSecrets = [] } of plan.contributions.values())
      for (const { name, value } of boundSecrets) if (value) context.onSecret?.(name, value);

    // 5. Write its files, and hand it to the protections.
    await supervisor.stopIfInterrupted();
    writePlannedFiles(plan, [facts.places.cache, facts.places.state]);
    for (const protection of facts.protections.filter(({ id }) => running.has(id))) {
      await protection.activate?.(plan.contributions.get(protection.id)?.plan, running.get(protection.id), context);
    }

    // 6. Run the command.
    context.recorder.attempt(launchEvent(facts, plan, program));
    const runner = await context.runnerFor(facts, plan);
    // For any other command envgate need not stay, and `envgate allow` could change nothing.
    if (
      !request.isProbe &&
      !facts.isInsideAgent &&
      (plan.commandEnvFile || facts.profile.traits.isConfined || running.size > 0)
    ) {
      const { configuration, allowances } = gathered;
      const state = { request: { ...request, configuration }, facts, allowances, resources, plan, context };
      await (await import("./offer-updates")).offerUpdates(state);
    }
    return await run({ plan, invocation: { program, argv: plan.command, env: plan.env }, runner, context });
  });
}
