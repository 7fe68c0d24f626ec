// A variable as Claude sees it: `env` in its settings beats the environment.
import type { AgentContext } from "../agent";
import { variable } from "../shared/user-files";
import { allLayers, isInProject, type Layer, variableIn } from "./layers";

export function settingIn(context: AgentContext, layers: readonly Layer[], name: string): string | undefined {
  const value = layers.map((layer) => variableIn(layer, name)).findLast((it) => it !== undefined);
  return value === undefined ? variable(context, name) : String(value) || undefined;
}

const ownLayers = (context: AgentContext): Layer[] => allLayers(context).filter((layer) => !isInProject(layer));

/** The layers that choose where envgate forwards a request. */
export const routeLayers = (context: AgentContext): Layer[] =>
  context.followsProject ? allLayers(context) : ownLayers(context);

/** A project's settings never count here, or a repository could choose which credentials are passed. */
export const setting = (context: AgentContext, name: string): string | undefined =>
  settingIn(context, ownLayers(context), name);

export const routeSetting = (context: AgentContext, name: string): string | undefined =>
  settingIn(context, routeLayers(context), name);
