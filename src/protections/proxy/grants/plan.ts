// Joins the grants' parts into one contribution.

import { pathsOf } from "../../../base/host";
import { gitSettingText, shellWord } from "../../../base/quote";
import type { GitEntry } from "../../../system/git";
import type { Contribution } from "../../contribution";
import type { PlanInput } from "../../protection";
import { planGithub } from "./github/plan";
import type { GrantInput, GrantPlan } from "./grant";
import { planNpm } from "./npm/plan";
import { planSecrets } from "./secrets";
import { GRANT_NAMES, type GrantSettings } from "./settings";
import { planSign } from "./sign/plan";
import { planSsh } from "./ssh/plan";
import type { Started } from "./started";
import { withRemoval } from "./stored";

export interface GrantsPlan {
  /** The draft's name for the part of the launch's folder that the command may read. */
  readonly filesFolder: string;
}

const PLANNERS = { github: planGithub, npm: planNpm, ssh: planSsh, sign: planSign };

function planGit({ facts, earlier }: GrantInput, settings: readonly GitEntry[]): Pick<GrantPlan, "env" | "files"> {
  if (settings.length === 0) return {};
  const path = pathsOf(facts.host).join(earlier.launchFilesDir, "git-grants");
  // Not GIT_CONFIG_COUNT: Codex removes variables with KEY in their names, and git then refuses to start.
  const parameters = [earlier.env.value("GIT_CONFIG_PARAMETERS"), shellWord(`include.path=${path}`)];
  const value = parameters.filter(Boolean).join(" ");
  return {
    env: [{ name: "GIT_CONFIG_PARAMETERS", value, rule: "grant", reason: "it has git use the grants" }],
    files: [{ path, content: () => settings.map(gitSettingText).join("") }],
  };
}

function report(grants: readonly GrantPlan[]): Pick<Contribution<never>, "sections" | "json"> {
  const described = grants.map(({ name, summary, boundSecrets = [] }) => ({
    name,
    summary,
    hosts: [...new Set(boundSecrets.flatMap(({ hosts }) => hosts))],
  }));
  const rows = described.map(({ name, summary, hosts }) => [
    name,
    hosts.length > 0 ? `${summary} (${hosts.join(", ")})` : summary,
  ]);
  return { sections: [{ heading: "Grants", rows: () => rows }], json: { grants: described } };
}

export function planGrants({
  facts,
  earlier,
  running,
}: PlanInput<GrantSettings, Started>): Contribution<GrantsPlan | undefined> {
  // In a fixed order, so that git takes the signer of `sign` over that of `ssh`.
  const names = GRANT_NAMES.filter((name) => facts.profile.grants.includes(name));
  if (facts.isInsideAgent && names.length > 0) {
    const warning = `inside an agent no grants are resolved, so not ${names.join(", ")}.`;
    return { plan: undefined, warnings: [warning], ...report([]) };
  }
  const input = { facts, earlier, nonce: running?.nonce };
  // A grant may take its token from one of the secrets, and its placeholder then wins.
  const grants = [...planSecrets(input), ...names.map((name) => PLANNERS[name](input, running))];
  if (grants.length === 0) return { plan: undefined, ...report([]) };

  const all = <Item>(pick: (grant: GrantPlan) => readonly Item[] | undefined): Item[] =>
    grants.flatMap((grant) => pick(grant) ?? []);
  const boundSecrets = all((it) => it.boundSecrets);
  const gitSettings = all((it) => it.gitSettings);
  const git = planGit(input, gitSettings);
  return {
    plan: { filesFolder: earlier.launchFilesDir },
    env: [...all((it) => it.env), ...(git.env ?? [])],
    files: [...all((it) => it.files), ...(git.files ?? [])],
    access: { read: all((it) => it.access?.read), hosts: all((it) => it.access?.hosts) },
    boundSecrets,
    briefLines: grants.map(({ briefLine }) => briefLine),
    warnings: all((it) => it.warnings),
    refusals: all(({ name, refusals }) => refusals?.map((error) => withRemoval(facts.profile, name, error))),
    auditFields: { grants: grants.map(({ name }) => name) },
    ...report(grants),
  };
}
