// The agent's own files of which it gets a copy: its settings, its `.env` and the logs that all projects share.
import { isDeepStrictEqual } from "node:util";
import type { GuardRecipe, SettingsFile, SharedLog } from "../../../../agents/guard";
import { changesFrom, overridesLaunch, redactedSettings, settingsForLaunch } from "../../../../agents/guard-settings";
import { dotenv } from "../../../../base/lazy-libraries";
import { redactFile } from "../../../../credentials/content";
import { redactedCopy } from "../../../../credentials/file";
import type { ChildEnv } from "../../../../policy/env-builder";
import { entryAt, statOf, tryReadText } from "../../../../system/files";
import { dotenvLine } from "../../project/passed-keys";
import type { Rule } from "../../view/view";
import type { ConversationLinks } from "./conversation-links";
import { type AgentPlaces, inRealFolder } from "./places";
import { realText, type SettingsDigests, settingsDigests, withCounters } from "./settings-changes";
import { copyLog } from "./shared-logs";

const PLACEHOLDER = /^envgate-placeholder-/;

interface CopyOptions {
  readonly signInVariables: readonly string[];
  /** The keys that `pass` lets through. */
  readonly keep: readonly string[];
  readonly links: ConversationLinks | undefined;
}

export class AgentCopies {
  readonly rules: readonly Rule[];
  /** The settings files that are hidden because they do not parse. */
  readonly invalid: string[] = [];
  /** What the copies held when they were last written, by path. The check at exit compares with these. */
  readonly settingsDigests: Record<string, SettingsDigests> = {};
  readonly logDigests: Record<string, string[]> = {};

  constructor(
    readonly places: AgentPlaces,
    { settingsFiles = [], logs = [], dotenv: dotenvFile }: GuardRecipe,
    readonly options: CopyOptions,
  ) {
    this.rules = [
      ...settingsFiles.map((file) => this.#settingsRule(file)),
      ...logs.map((log) => this.#logRule(log)),
      ...(dotenvFile && entryAt(dotenvFile) ? [this.#dotenvRule(dotenvFile)] : []),
    ];
  }

  /** What the broker gives the agent in place of its keys. */
  #placeholdersIn(env: ChildEnv): Map<string, string> {
    const brokered = this.options.signInVariables.filter((name) => PLACEHOLDER.test(env[name] ?? ""));
    return new Map(brokered.map((name) => [name, env[name] ?? ""]));
  }

  #settingsRule(file: SettingsFile): Rule {
    const { keep } = this.options;
    const common = { path: inRealFolder(file.path), reason: "the agent's settings" };
    const text = realText(file);
    const real = text === undefined ? undefined : file.format.parse(text);
    const redacted = real && redactedSettings(file, real, (it) => redactFile(file.path, it, keep));
    if (!real || !redacted) {
      // The agent will say what is wrong with a file that is not valid, unless it could show other projects.
      const copy = file.forProject ? undefined : redactedCopy({ real: file.path, readAs: file.path }, keep);
      if (copy) return { ...common, action: "redact", content: () => copy };
      if (statOf(file.path)?.size) this.invalid.push(file.path);
      return { ...common, action: "hide", reason: "it is not valid" };
    }
    const content = (env: ChildEnv): string | undefined => {
      const settings = settingsForLaunch(file, withCounters(this.places, file, redacted), this.#placeholdersIn(env));
      this.settingsDigests[file.path] = settingsDigests(file, settings, real);
      return text !== "" || Object.keys(settings).length > 0 ? file.format.edit("", changesFrom(settings)) : undefined;
    };
    // A parser may give tables with no prototype.
    const isUnchanged = isDeepStrictEqual(structuredClone(real), structuredClone(redacted));
    return { ...common, action: isUnchanged ? "copy" : "redact", content, isMissing: !statOf(file.path) };
  }

  #logRule(log: SharedLog): Rule {
    const content = (): string => {
      const { text, digests } = copyLog(log, this.options.links?.ids ?? new Set());
      this.logDigests[log.path] = digests;
      return text;
    };
    const reason = "only this project's lines are shown";
    return { path: inRealFolder(log.path), action: "redact", reason, content, isMissing: !statOf(log.path) };
  }

  /** It keeps the agent's sign-in, and loses the variables that would take the place of the launch's. */
  #dotenvRule(path: string): Rule {
    const { keep, signInVariables } = this.options;
    const text = tryReadText(path) ?? "";
    const redacted = redactFile(path, text, [...keep, ...signInVariables]) ?? "";
    const content = (env: ChildEnv): string => {
      const variables = Object.entries(dotenv().parse(redacted));
      const placeholders = this.#placeholdersIn(env);
      const left = variables.filter(([name, value]) => !overridesLaunch(name, value, placeholders));
      return left.length === variables.length ? redacted : left.map((it) => dotenvLine(...it)).join("");
    };
    const action = redacted === text ? "copy" : "redact";
    return { path: inRealFolder(path), action, reason: "the agent's settings", content };
  }
}
