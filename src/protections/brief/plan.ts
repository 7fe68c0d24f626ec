import type { Brief, BriefRecipe } from "../../agents/brief";
import { pathsOf } from "../../base/host";
import { needsFlags } from "../../policy/grant-remedy";
import type { Contribution } from "../contribution";
import { agentContext, type LaunchFacts } from "../facts";
import type { Draft, PlanInput } from "../protection";
import type { BriefSettings } from "./settings";
import { briefLines } from "./text";

type Facts = LaunchFacts<BriefSettings>;

/** 64 bits tell one user's projects and briefs apart. */
const shortHash = ({ sha256 }: Facts, text: string): string => sha256(text).slice(0, 16);

/** Holds this project's briefs, each in a folder that is named after its text. */
const projectFolder = (facts: Facts): string =>
  pathsOf(facts.host).join(facts.places.cache, "briefs", shortHash(facts, facts.root));

const recipeFor = ({ recognition }: Facts): BriefRecipe | undefined => recognition?.agent.brief;

export function planAccess({ facts }: PlanInput<BriefSettings>): Contribution<undefined> {
  if (!recipeFor(facts)?.file) return { plan: undefined };
  const folder = projectFolder(facts);
  return { plan: undefined, folders: [folder], access: { read: [folder] } };
}

/** The recipe that will hand the brief over, or why none can. */
function usableRecipe(facts: Facts, { agent, env }: Draft, brief: Brief): BriefRecipe | string {
  const recipe = recipeFor(facts);
  const id = facts.recognition?.agent.id;
  if (!recipe) return `envgate knows no way to give ${id} instructions for one launch`;
  if (recipe.needsFlags && !facts.recognition?.launcher) return `this command cannot hand a flag to ${id}`;
  const setup = recipe.setUp(agentContext(facts), { ...brief, home: agent.home, childValue: (it) => env.value(it) });
  return typeof setup === "string" ? setup : recipe;
}

function notTold({ profile }: Facts, reason: string): Contribution<undefined> {
  return {
    plan: undefined,
    warnings: profile.sources.has("brief") ? [`the model gets no brief: ${reason}.`] : [],
    sections: [{ heading: "Brief", rows: () => [[`The model is not told what is withheld: ${reason}.`]] }],
    json: { brief: { text: null, through: null, reason } },
  };
}

export function planBrief({ facts, earlier }: PlanInput<BriefSettings>): Contribution<undefined> {
  const { join } = pathsOf(facts.host);
  // The mask can be asked for and still be off, for an agent that cannot be masked.
  const isMasked =
    earlier.agent.keys.some((key) => key.isMasked) ||
    (earlier.agent.maskHooks ?? earlier.agent.inspection) !== undefined;
  const traits = { ...facts.profile.traits, isMasked };
  const lines = briefLines(
    { ...facts.profile, traits },
    earlier.env.decisions(),
    earlier.briefLines,
    needsFlags(facts),
  );
  // An argument for a .cmd file cannot hold a line break.
  const text = lines.join(facts.host.platform === "win32" ? " " : "\n");
  const brief = { text, folder: join(projectFolder(facts), shortHash(facts, text)) };
  const recipe = usableRecipe(facts, earlier, brief);
  if (typeof recipe === "string") return notTold(facts, recipe);

  const { file, through } = recipe;
  const summary = `The model is told what is withheld, through ${through}`;
  const rows = (showAll: boolean): string[][] =>
    showAll ? [[`${summary}:`], ...lines.map((line) => [`> ${line}`])] : [[`${summary} (--all shows the text).`]];
  return {
    plan: undefined,
    agent: { brief },
    files: file ? [{ path: join(brief.folder, file.name), content: () => file.content(text) }] : [],
    sections: [{ heading: "Brief", rows }],
    json: { brief: { text, through, reason: null } },
  };
}
