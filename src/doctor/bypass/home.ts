import { AGENTS } from "../../agents";
import { tilde } from "../../base/host";
import { listOf } from "../../base/text";
import { isShellStartup, normalPath } from "../../credentials/file-names";
import { Inventory } from "../../credentials/inventory";
import { agentContext } from "../../protections/facts";
import { passed, warned } from "../../report/check";
import { statOf } from "../../system/files";
import { checkOfPlan } from "../define";
import { canSee, withLevelAdvice } from "./shared";

const MOST_NAMED = 20;

export const home = checkOfPlan("bypass.home", ({ facts }, doctor) => {
  const { host, confinement, repository, root } = facts;
  const signIns = AGENTS.flatMap((agent) => agent.subscription?.(agentContext(facts)).file ?? []);
  // bypass.shell and bypass.subscription report these.
  const hasOwnCheck = (path: string): boolean => isShellStartup(normalPath(path)) || signIns.includes(path);
  const found = new Inventory(facts)
    .homeFiles(repository ?? root)
    .filter(({ path, real }) => statOf(real)?.size && !hasOwnCheck(path) && canSee(doctor, real))
    .map(({ path }) => tilde(host, path));
  if (found.length === 0) return passed("it can read no credential file that was found in the home");
  const remedy = confinement
    ? "List them under sandbox.hide, and not under read or write."
    : "The filter covers variables only.";
  return withLevelAdvice(doctor, warned(`an agent can read ${listOf(found, MOST_NAMED)}`, remedy));
});
