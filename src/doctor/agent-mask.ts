// `run` only warns of a mask that it cannot apply, and in CI that line is lost in the agent's output.
import { hasCommand } from "../protections/facts";
import { IN_PART } from "../protections/proxy/mask/describe";
import { failed, passed, warned } from "../report/check";
import { checkOfPlan } from "./define";

const NAME_THE_AGENT = "If it starts an agent, name that with --agent NAME, or the Action's input `agent`.";
const CHANGE_THE_LAUNCH = "Start the agent by its own command, with a sign-in that docs/mask.md lists as masked.";
const ACCEPT = 'To accept this, put skip = ["agent.mask"] under [doctor] in the configuration.';

export const agentMaskCheck = checkOfPlan(
  "agent.mask",
  ({ facts: { profile, recognition }, plan }) => {
    const { strength = "off", reason = "" } = plan.ratings.find(({ id }) => id === "mask") ?? {};
    const remedy = `${recognition ? CHANGE_THE_LAUNCH : NAME_THE_AGENT} ${ACCEPT}`;
    // The guard, which implies the mask, is of use without it.
    if (strength === "off") return (profile.traits.isGuarded ? warned : failed)(`nothing is masked: ${reason}`, remedy);
    return reason.startsWith(IN_PART) ? warned(`the agent is masked only ${reason}`, remedy) : passed(reason);
  },
  ({ launch }) => launch?.facts.profile.traits.isMaskAskedFor === true && hasCommand(launch.facts),
);
