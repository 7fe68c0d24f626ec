// What the guard adds to the sandbox's plan.
import { posix } from "node:path";
import { tilde } from "../../../base/host";
import { listOf } from "../../../base/text";
import { DESKTOP_NAMES } from "../../../policy/allowlist";
import type { EnvEdit } from "../../../policy/env-builder";
import type { GitEntry } from "../../../system/git";
import type { LaunchFacts } from "../../facts";
import type { Draft } from "../../protection";
import type { Layout } from "../layout";

export interface GuardPlan {
  readonly env: readonly EnvEdit[];
  /** Private folders to make and to mount writable. */
  readonly folders: readonly string[];
  readonly gitSettings: readonly GitEntry[];
  readonly warnings: readonly string[];
}

export const GUARD_BRIEF = [
  "The user's credential files, documents and other projects are hidden. Files with secrets, such as .env, are copies without them.",
  "You can edit such a copy in the project, unless it configures git, a shell or an agent. Write it in place: sed -i and mv fail. Leave each placeholder with its key and host, and the real file keeps its secret.",
  "What you write in the home, caches aside, lasts for your later launches in this project, and reaches the real home only when the user runs `envgate keep` after you exit. /tmp is private to this project. For another path, ask the user to run `envgate allow PATH`, with --write to change it.",
];

const MOST_NAMED = 4;

const UNSIGNED = ["commit.gpgsign", "tag.gpgsign"].map((key) => ({ key, value: "false" }));

const NOT_SIGNED = "commits are not signed under the guard, which hides your key. To sign them: envgate allow sign";

export function planGuard(
  { host, profile }: LaunchFacts,
  { guard, view, project }: Layout,
  { env, launchFolder }: Draft,
): GuardPlan {
  const runtime = posix.join(launchFolder, "run");
  const desktop = [...DESKTOP_NAMES].filter((name) =>
    ["inherited", "allowlist"].includes(env.decision(name)?.rule ?? ""),
  );
  const canSign = profile.sources.has("grants.sign") || (project.signing === "ssh" && env.value("SSH_AUTH_SOCK"));
  // git would refuse every commit.
  const cannotSign = project.signing !== undefined && !canSign;
  const isHiddenForSize = (path: string): boolean => view.ruleAt(path)?.path === path && !view.canRead(path);
  const unsearched = (guard?.tooLarge ?? []).filter(isHiddenForSize).map((path) => tilde(host, path));
  return {
    env: [
      { name: "XDG_RUNTIME_DIR", value: runtime, rule: "sandbox", reason: "a private folder" },
      ...(guard?.agent?.env ?? []),
      ...desktop.map(
        (name): EnvEdit => ({
          name,
          value: undefined,
          rule: "sandbox",
          reason: "it leads to your desktop and its keyring",
        }),
      ),
    ],
    folders: [runtime],
    gitSettings: cannotSign ? UNSIGNED : [],
    warnings: [
      ...(cannotSign ? [NOT_SIGNED] : []),
      ...(guard?.agent?.copies.invalid ?? []).map(
        (path) => `${path} is not valid, so the guard hides it. Mend it to use those settings here.`,
      ),
      ...(unsearched.length > 0
        ? [
            `too large to search for secrets, so hidden: ${listOf(unsearched, MOST_NAMED)}. List a path under sandbox.hide to agree, or show it with: envgate allow PATH`,
          ]
        : []),
    ],
  };
}
