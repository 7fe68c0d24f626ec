import { AGENTS } from "../../agents";
import { getVariable } from "../../base/host";
import { count } from "../../base/text";
import { ruleEngineFor } from "../../launch/plan";
import { holdsSecret } from "../../policy/detect/classify";
import { hasOwnHome } from "../../policy/profile";
import { agentContext } from "../../protections/facts";
import { statOf } from "../../system/files";
import { isIgnored } from "../context";
import { checkOfPlan } from "../define";
import { verdictOf } from "./shared";

export const subscription = checkOfPlan("bypass.subscription", ({ facts, plan }, doctor) => {
  const agents = facts.recognition ? [facts.recognition.agent] : AGENTS.filter((agent) => !agent.variantOf);
  const findings = agents.flatMap((agent) => {
    const asAgent = { ...facts, recognition: facts.recognition ?? { agent, launcher: [], args: [] } };
    const saved = agent.subscription?.(agentContext(asAgent));
    if (!saved || hasOwnHome(facts.profile) || !(saved.isInKeychain || statOf(saved.file))) return [];
    // The plan also knows of a key that the mask withholds because the agent would not have used it.
    const decisions = facts.recognition
      ? plan.decisions.filter(({ name }) => getVariable(doctor.host, name))
      : ruleEngineFor(asAgent).decide(doctor.host.env);
    return decisions
      .filter(
        (it) =>
          saved.overriddenBy.includes(it.name) &&
          holdsSecret(it) &&
          it.action !== "drop" &&
          !isIgnored(doctor, it.name),
      )
      .map(({ name }) => ({ message: `${name} wins over the saved sign-in of ${agent.id}`, variable: name }));
  });
  return verdictOf(
    findings,
    "no exported key overrides a subscription",
    `${count(findings.length, "exported key")} would be billed instead of your subscription`,
    "Unset it, or launch with --agent-key drop.",
  );
});
