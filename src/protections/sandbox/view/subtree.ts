// What must be mounted at one path to turn a running view into a later one there. It is pure.
import { dirname } from "node:path";
import { isUnder, isUnderAny } from "../../../base/paths";
import { isCopy, LAUNCHS_OWN, type Rule, View } from "./view";

export const isCover = (rule: Rule): boolean => isCopy(rule) || rule.action === "hide";

/** It shows the real file or folder. */
export const isReal = (rule: Rule | undefined): boolean => ["read", "write", "pin"].includes(rule?.action ?? "");

export interface Subtree {
  /** The first is for the path itself. */
  readonly rules: readonly Rule[];
  /** The paths inside that stay as they are, with all below them. */
  readonly kept: readonly string[];
}

function topRule(path: string, next: View): Rule {
  const own = next.ruleAt(path);
  if (own?.path === path && isCover(own)) return own;
  const reason = own?.reason ?? "it is no longer allowed";
  // An overlay cannot be added later.
  return { path, reason, action: next.canWrite(path) ? "write" : next.canRead(path) ? "read" : "hide" };
}

export function subtreeAt(path: string, now: View, next: View, roots: readonly string[]): Subtree {
  const isInside = (rule: Rule): boolean => rule.path !== path && isUnder(path, rule.path);
  const holdsWork = ({ path, action, source, reason }: Rule): boolean =>
    roots.includes(path) ||
    reason === LAUNCHS_OWN ||
    action === "overlay" ||
    action === "scratch" ||
    (action !== "link" && source !== undefined);
  const inside = next.rules.filter(isInside);
  const kept = [...inside.filter(holdsWork).map((rule) => rule.path), ...roots.filter((it) => it !== path)].filter(
    (it) => isUnder(path, it),
  );
  const view = new View([topRule(path, next), ...inside]);
  // Where the agent could write, it could have made a credential look harmless, as by committing it.
  const earlier = now.rules.filter((rule) => isInside(rule) && isCover(rule) && now.canWrite(dirname(rule.path)));
  for (const rule of earlier)
    if (isReal(view.ruleAt(rule.path)))
      view.add({ ...rule, editable: view.canWrite(rule.path) ? rule.editable : undefined });
  return { rules: view.rules.filter((rule) => !isUnderAny(kept, rule.path)), kept };
}
