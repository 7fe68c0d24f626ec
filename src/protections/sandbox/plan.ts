import { tilde } from "../../base/host";
import { isUnder } from "../../base/paths";
import { listOf } from "../../base/text";
import type { EnvEdit, EnvView } from "../../policy/env-builder";
import type { Rating } from "../../report/explain";
import { rustupHome } from "../../system/version-managers";
import type { Access, Contribution } from "../contribution";
import type { LaunchFacts } from "../facts";
import type { PlanInput } from "../protection";
import { GUARD_BRIEF, planGuard } from "./guard/plan";
import type { Layout } from "./layout";
import { FIXED_MOUNTS, fixedMountsRecord } from "./live-mounts";
import { tooManyMounts } from "./mounts";
import { planGitSettings } from "./project/git-settings";
import type { SandboxSettings } from "./settings";
import { reportView } from "./view/report";
import { LAUNCHS_OWN, type Rule, View } from "./view/view";

export interface SandboxPlan {
  readonly view: View;
  /** Undefined if it shares the machine's network. */
  readonly network: Pick<Access, "ports" | "publishedPorts"> | undefined;
}

/** The layout's view, with the paths that the other protections and the launch need. */
function viewWith({ view, realFolders }: Layout, access: Pick<Access, "read" | "write">): View {
  function ruleFor(action: "read" | "write", named: string): Rule {
    const [name = "", real = ""] = Object.entries(realFolders).find(([folder]) => isUnder(folder, named)) ?? [];
    return { path: real + named.slice(name.length), action, reason: LAUNCHS_OWN };
  }
  const added = (["write", "read"] as const).flatMap((action) => access[action].map((path) => ruleFor(action, path)));
  return new View([...view.rules, ...added]);
}

const RUSTUP_COPIES: EnvEdit = {
  name: "RUSTUP_PERMIT_COPY_RENAME",
  value: "1",
  rule: "sandbox",
  reason: "an overlay cannot rename your folders",
};

function envEdits({ host, profile, list }: LaunchFacts, env: EnvView): EnvEdit[] {
  const rule = "sandbox";
  const hasRustup = profile.traits.isGuarded && list(rustupHome(host)) !== undefined;
  const temporary = ["TMPDIR", "TMP", "TEMP"].filter((name) => env.value(name));
  return [
    { name: "PWD", value: host.cwd, rule, reason: "the sandbox sets it" },
    ...(hasRustup ? [RUSTUP_COPIES] : []),
    ...temporary.map((name): EnvEdit => ({ name, value: "/tmp", rule, reason: "a private temporary folder" })),
  ];
}

function unsearchedWarnings({ host }: LaunchFacts, { unsearched }: Layout): string[] {
  if (unsearched.length === 0) return [];
  const shown = listOf(
    unsearched.map((path) => tilde(host, path)),
    2,
  );
  return [
    `a secret may be readable in ${shown}, past the limits of the search. Name a path under sandbox.hide, or under sandbox.write to accept that. To list them, add --all to: envgate explain`,
  ];
}

const searchWarnings = ({ host }: LaunchFacts, { partlySearched }: Layout): string[] =>
  partlySearched.map(
    (path) =>
      `too large to search in full, so a credential there may be readable: ${tilde(host, path)}. List smaller folders under sandbox.read or sandbox.write.`,
  );

const NO_PROJECT =
  "started in your home, the agent sees none of your documents, and its conversation may not be kept. What it writes waits for: envgate keep";

function rate(facts: LaunchFacts): Rating {
  const limit = facts.read(fixedMountsRecord(facts)) ? `; at the last launch, ${FIXED_MOUNTS}` : "";
  const reason = facts.profile.traits.hasAllowlist
    ? "files, processes and the network"
    : "files and processes; the network stays open";
  return { id: "sandbox", strength: "enforced", reason: reason + limit };
}

export function planSandbox({
  facts,
  earlier,
  found: layout,
}: PlanInput<SandboxSettings, undefined, Layout>): Contribution<SandboxPlan | undefined> {
  const ratings = [rate(facts)];
  if (!layout) return { plan: undefined, ratings, json: { sandbox: null } };

  const guard = layout.guard && planGuard(facts, layout, earlier);
  const access = { ...earlier.access, write: [...earlier.access.write, ...(guard?.folders ?? [])] };
  const view = viewWith(layout, access);
  const git = planGitSettings(facts, layout, earlier, guard?.gitSettings ?? []);
  const refusal = tooManyMounts(view);
  return {
    plan: { view, network: facts.profile.traits.hasAllowlist ? access : undefined },
    ratings,
    refusals: refusal ? [refusal] : [],
    env: [...envEdits(facts, earlier.env), ...git.env, ...(guard?.env ?? [])],
    folders: [earlier.launchFilesDir, ...(guard?.folders ?? [])],
    files: git.files,
    warnings: [
      ...(layout.roots.length === 0 ? [NO_PROJECT] : []),
      ...searchWarnings(facts, layout),
      ...layout.notShown.map(
        ({ path, why }) =>
          `the agent's arguments do not open ${tilde(facts.host, path)}: ${why}. To see what it gets: envgate explain`,
      ),
      ...unsearchedWarnings(facts, layout),
      ...(guard?.warnings ?? []),
    ],
    briefLines: guard && GUARD_BRIEF,
    ...reportView(facts, view, layout),
  };
}
