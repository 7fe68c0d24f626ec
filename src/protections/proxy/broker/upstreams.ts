// Where the agent's keys go. The vendor is assumed only when nothing names another place.
import type { Agent, AgentContext, Upstream } from "../../../agents/agent";
import type { LaunchFacts } from "../../facts";

type Upstreams = readonly Upstream[] | string;

const NAMES_A_PLACE = /(URL|BASE|ENDPOINT)$/i;

const placesIn = (upstreams: Upstreams | undefined): string =>
  typeof upstreams === "object" ? upstreams.map(({ baseUrl }) => baseUrl).join("\n") : "";

/** The upstreams, or why they are not known. */
export function upstreamsOf(facts: LaunchFacts, agent: Agent, context: AgentContext): Upstreams {
  const { recognition, profile, exports } = facts;
  if (!agent.upstreams) return `the broker has no recipe for ${agent.id}`;
  const unknown = agent.unknownDestination?.(context);
  if (unknown) return `${unknown}, so its base URL is unknown`;
  if (agent.needsFlagsForBroker && !recognition?.launcher) return "the broker's flags cannot be handed to this command";
  const upstreams = agent.upstreams(context);

  /** The recipe is asked again with the variable set, since only it knows which ones the agent reads. */
  function movesUpstream(name: string): boolean {
    if (!NAMES_A_PLACE.test(name)) return false;
    const env = new Map(context.host.env).set(name, "https://elsewhere.invalid");
    return placesIn(agent.upstreams?.({ ...context, host: { ...context.host, env } })) !== placesIn(upstreams);
  }

  const secret = Object.keys(profile.secrets).find(movesUpstream);
  if (secret) return `${secret} is under secrets, and the broker's upstream must be known before those; move it to env`;
  const untrusted = profile.traits.isConfined ? exports : undefined;
  const exported = untrusted && [...untrusted.values.keys(), ...untrusted.uncachedExports.keys()].find(movesUpstream);
  return exported ? `${exported} comes from init_script, which the agent can change; move it to env` : upstreams;
}
