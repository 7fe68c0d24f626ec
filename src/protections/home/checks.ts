import { ofLaunch } from "../../doctor/define";
import { agentContext } from "../../launch/plan";
import { isHandedOver } from "../../policy/decision";
import { passed, warned } from "../../report/check";
import { statOf } from "../../system/files";

/** With the real home the agent may have a sign-in anywhere, such as a keychain, so nothing can be said. */
export const signIn = ofLaunch(
  "agent.sign-in",
  ({ facts, plan }) => {
    const agent = facts.recognition?.agent;
    if (!agent || !plan.home) return undefined;
    if (plan.broker) return passed(`${agent.id} signs in through the broker`);
    const names = agent.signIn(agentContext(facts));
    const key = plan.decisions.find((it) => names.includes(it.name) && it.class !== "plain" && isHandedOver(it));
    if (key) return passed(`${agent.id} signs in with ${key.name}`);
    const inside = { ...facts.host, home: plan.home.path, env: new Map(Object.entries(plan.env)) };
    const saved = agent.subscription?.({ ...agentContext(facts), host: inside });
    if (saved && statOf(saved.file)) return passed(`${agent.id} is signed in, in its persistent home`);
    return warned(
      `${agent.id} gets no key, and no sign-in was found in its ${facts.profile.home} home`,
      `Export ${names[0] ?? "its key"}, or sign in once under --home persistent, or use --agent-key pass.`,
    );
  },
  ({ launch }) => launch?.facts.recognition !== undefined,
);
