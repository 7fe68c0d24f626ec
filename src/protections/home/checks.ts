import type { Agent, AgentContext, OwnSignIn } from "../../agents/agent";
import { type Decision, isDroppedByUser, isHandedOver } from "../../policy/decision";
import { asAdvice, passed, skipped, type Verdict, warned, withRun } from "../../report/check";
import { statOf } from "../../system/files";
import type { ProtectionCheck } from "../check";
import { agentContext, childHost, type LaunchFacts } from "../facts";
import type { HomePlan } from "./plan";
import type { HomeSettings } from "./settings";

/** Whether an agent can sign in without any of its key variables. */
const ownSignIn = (agent: Agent, context: AgentContext, hasKeyring: boolean): OwnSignIn =>
  agent.ownSignIn?.(context, hasKeyring) ?? (agent.hasSavedSignIn?.(context) ? "found" : "unknown");

function signedOut({ profile }: LaunchFacts<HomeSettings>, id: string, withheld?: Decision, key = "its key"): Verdict {
  const place = profile.home === "real" ? "your home" : `its ${profile.home} home`;
  const summary = `${id} gets no key, and no sign-in was found in ${place}`;
  if (withheld && isDroppedByUser(withheld)) return warned(summary, `Take ${withheld.name} out of ${withheld.source}.`);
  if (withheld) return withRun(warned(summary, `To give it ${withheld.name}:`), { agentKey: "pass" });
  const changes = profile.home === "disposable" ? { home: "persistent" } : {};
  return withRun(warned(summary, `Put ${key} in your environment, or sign in once in:`), changes);
}

const signIn: ProtectionCheck<HomeSettings, HomePlan | undefined> = {
  id: "agent.sign-in",
  run({ launch }) {
    const agent = launch?.facts.recognition?.agent;
    if (!agent) return undefined;
    const { facts, plan: home, launchPlan } = launch;
    // Under the mask, a route without a placeholder only passes on whatever sign-in the agent has.
    const isBrokered = launchPlan.agent.keys.some(({ placeholder }) => placeholder !== undefined);
    if (isBrokered) return passed(`${agent.id} signs in through the broker`);

    const users = agentContext(facts);
    const names = agent.signIn(users);
    if (names.length === 0) return undefined;
    const keys = launchPlan.decisions.filter((it) => names.includes(it.name) && it.class !== "plain");
    const key = keys.find(isHandedOver);
    if (key) return passed(`${agent.id} signs in with ${key.name}`);

    const context = home ? { ...users, host: { ...childHost(facts.host, launchPlan.env), home: home.path } } : users;
    if (agent.usesCloud?.(context)) return skipped(`${agent.id} signs in through a cloud, which no file can confirm`);
    const found = ownSignIn(agent, context, !home && !facts.profile.traits.isConfined);
    const saved = home && agent.subscription?.(context);
    if (found === "found" || (saved && statOf(saved.file))) return passed(`${agent.id} has a sign-in of its own`);

    const withheld = keys.find((it) => it.withheld);
    if (found === "unknown" && facts.profile.home !== "disposable") {
      return withheld && skipped(`${withheld.name} is withheld, so ${agent.id} needs a sign-in of its own`);
    }
    if (home) return signedOut(facts, agent.id, withheld, names[0]);
    if (facts.profile.traits.isGuarded && ownSignIn(agent, context, true) === "found") {
      const summary = `${agent.id} keeps its sign-in in your keyring, which the guard hides`;
      return asAdvice(
        withRun(warned(summary, "Have it save the sign-in to a file, or use:"), { guard: false, mask: true }),
      );
    }
    return asAdvice(signedOut(facts, agent.id, withheld, names[0]));
  },
};

export const HOME_CHECKS = [signIn];
