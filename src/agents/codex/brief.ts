import { asTable, type Table, valueAt } from "../../base/data";
import { ancestors, expandPath, isWithin } from "../../base/host";
import { maskerFor } from "../../policy/detect/mask";
import type { AgentContext } from "../agent";
import { type BriefRecipe, withBrief } from "../brief";
import { afterLastFlag, flagValues, hasFlag } from "../shared/flags";
import { isRepositoryRoot, joinPath } from "../shared/user-files";
import { codexLayers, codexSetting, overrideFlags, parseToml, subcommandOf } from "./config";

const KEY = "developer_instructions";

/** In characters. Windows allows a command line 32,767, and Linux one argument 128 KiB. */
const LONGEST_OWN_TEXT = 20_000;

const WITHOUT_SESSION = [
  ...["apply", "archive", "cloud", "completion", "delete", "doctor", "exec-server", "features", "help", "login"],
  ...["logout", "mcp", "plugin", "queue", "sandbox", "unarchive", "update"],
];

/** The context in which Codex's own files are those of the separate home, if there is one. */
function inHome(context: AgentContext, home: string | undefined): AgentContext {
  if (home === undefined) return context;
  const env = new Map(context.host.env).set("CODEX_HOME", joinPath(context, home, ".codex"));
  return { ...context, host: { ...context.host, env } };
}

/** The nearest of the project's files that has instructions, and whether the user has told Codex to trust it. */
function projectLayer(context: AgentContext): { layer: Table; isTrusted: boolean } | undefined {
  const { host, read } = context;
  const folders = ancestors(host, expandPath(host, flagValues(context, "-C", "--cd").at(-1) ?? ".", host.cwd));
  const rootAt = folders.findIndex((folder) => isRepositoryRoot(context, folder));
  const inProject = folders.slice(0, Math.max(rootAt, 0) + 1).filter((it) => !isWithin(host, it, host.home));
  const answers = codexLayers(context).map((layer) => asTable(layer.projects));
  const trustIn = (folder: string): unknown => valueAt(codexSetting(answers, folder), "trust_level");
  for (const folder of inProject) {
    const layer = parseToml(read(joinPath(context, folder, ".codex", "config.toml"))) ?? {};
    if (KEY in layer) return { layer, isTrusted: (trustIn(folder) ?? trustIn(inProject.at(-1) ?? "")) === "trusted" };
  }
  return undefined;
}

/** `-c` replaces the instructions of every other layer, so it must repeat those that Codex would have used. */
export const codexBrief: BriefRecipe = {
  through: `-c ${KEY}`,
  needsFlags: true,
  startsNoSession: (context) => WITHOUT_SESSION.includes(subcommandOf(context)),
  setUp(context, { text, home }) {
    if (hasFlag(context, "--remote")) return "codex --remote takes its instructions from the server";
    const fromFlags = codexLayers({ ...context, read: () => undefined });
    const project = codexSetting(fromFlags, KEY) === undefined ? projectLayer(context) : undefined;
    if (project && !project.isTrusted) return `the project has its own ${KEY}, and Codex does not trust it yet`;
    const own = String(codexSetting([project?.layer ?? {}, ...codexLayers(inHome(context, home))], KEY) ?? "");
    if (own.length > LONGEST_OWN_TEXT) return `your ${KEY} are too long to repeat in an argument`;
    if (own && maskerFor(context.host.env)(own) !== own) {
      return `your ${KEY} hold a secret, which must not become an argument`;
    }
    return { args: overrideFlags({ [KEY]: withBrief(own, text) }), argsAt: afterLastFlag(context, "-c", "--config") };
  },
};
