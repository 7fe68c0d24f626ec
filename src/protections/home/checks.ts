import { isHandedOver } from "../../policy/decision";
import { passed, warned } from "../../report/check";
import { statOf } from "../../system/files";
import type { ProtectionCheck } from "../check";
import { agentContext, childHost } from "../facts";
import type { HomePlan } from "./plan";
import type { HomeSettings } from "./settings";

/** With the real home the agent may have a sign-in anywhere, such as a keychain, so nothing can be said. */
const signIn: ProtectionCheck<HomeSettings, HomePlan | undefined> = {
  id: "agent.sign-in",
  run({ launch }) {
    const agent = launch?.facts.recognition?.agent;
    if (!agent || !launch.plan) return undefined;
    const { facts, plan, launchPlan } = launch;
    if (launchPlan.agent.keys.length > 0) return passed(`${agent.id} signs in through the broker`);

    const names = agent.signIn(agentContext(facts));
    const key = launchPlan.decisions.find((it) => names.includes(it.name) && it.class !== "plain" && isHandedOver(it));
    if (key) return passed(`${agent.id} signs in with ${key.name}`);

    const host = { ...childHost(facts.host, launchPlan.env), home: plan.path };
    const saved = agent.subscription?.({ ...agentContext(facts), host });
    if (saved && statOf(saved.file)) return passed(`${agent.id} is signed in, in its persistent home`);
    return warned(
      `${agent.id} gets no key, and no sign-in was found in its ${facts.profile.home} home`,
      `Export ${names[0] ?? "its key"}, or sign in once under --home persistent, or use --agent-key pass.`,
    );
  },
};

export const HOME_CHECKS = [signIn];
