// What the guard must know of an agent's files, in order to show this project's part of them and hide the rest.
import type { Table } from "../base/data";
import type { AgentContext, AgentQuery } from "./context";
import type { SettingsFormat } from "./shared/settings-formats";

export interface GuardContext extends AgentContext {
  /** The working directory, the project's root and, for a linked worktree, the main one. */
  readonly projectFolders: readonly string[];
  /** The variables that the agent signs in with. */
  readonly signIn: readonly string[];
  /** A folder's entries; none if it is not a folder. */
  readonly list: (path: string) => readonly string[];
}

/** The way to a value in a settings file. */
export type KeyPath = readonly string[];

/** A settings file of which the agent gets an edited copy. */
export interface SettingsFile {
  readonly path: string;
  readonly format: SettingsFormat;
  /** Takes out what belongs to other projects. */
  readonly forProject?: (settings: Table) => Table;
  /** The agent's own sign-in, and what only looks like a secret. */
  readonly unredacted?: readonly KeyPath[];
  /** Tables of variables that win over the environment. */
  readonly variables?: readonly KeyPath[];
  /** What the agent notes by itself, such as the tips it has shown. Later guarded launches get it, and it is never pending. */
  readonly counters?: (settings: Table) => readonly KeyPath[];
  /** Saved to the real file. None of them may start a program or widen a permission. */
  readonly writtenBack?: readonly KeyPath[];
  /** The part whose changes become pending. The rest is dropped. All of it, if left out. */
  readonly chosenByUser?: (settings: Table) => Table;
  /** The part that could start a program, widen a permission or redirect a key. All of it, if left out. */
  readonly risky?: (settings: Table) => Table;
  /** The agent asks about a key that it has not seen. Gives the changes that say yes to these. */
  readonly approve?: (settings: Table, placeholders: readonly string[]) => Table;
}

/** A JSON Lines file that all projects append to. */
export interface SharedLog {
  readonly path: string;
  /** `conversations` are the ids of this project's. */
  isOwn(entry: Table, conversations: ReadonlySet<string>): boolean;
}

/** Conversations of all projects in one tree of files, with an index beside it. */
export interface MixedConversations {
  readonly folder: string;
  /** Undefined for a file that is no conversation. */
  idOf(name: string): string | undefined;
  /** Where the conversation took place, from the start of its file. */
  cwdOf(head: string): string | undefined;
  /** The variable that moves the index. The agent fills an empty one from the files. */
  readonly indexVariable: string;
  /** How to have the agent add these conversations to its real index. */
  indexQuery(ids: readonly string[]): AgentQuery;
}

/** Paths are absolute. Names are relative to `folder`, and in their last part `*` is any text. */
export interface GuardRecipe {
  /** Shown as copy-on-write settings. */
  readonly folder: string;
  /** Paths outside it that are shown in the same way. */
  readonly alsoShown?: readonly string[];
  /** Names or paths that hold other projects' work, or credentials that are not the agent's sign-in. */
  readonly hidden?: readonly string[];
  /** Names that are shown without a search: installed programs, and settings that hold the sign-in. */
  readonly trusted?: readonly string[];
  /** Names that the agent rewrites by itself, and that are not saved. Any other name becomes pending. */
  readonly workingFiles?: readonly string[];
  /** Matches the paths that the agent downloads again by itself. */
  readonly selfUpdated?: RegExp;
  readonly settingsFiles?: readonly SettingsFile[];
  /** A `.env` that wins over the environment. */
  readonly dotenv?: string;
  readonly signIn?: {
    /** A JSON file. */
    readonly file: string;
    /** The user is signed in if one of these has a value. If left out, any entry counts. */
    readonly tokens?: readonly KeyPath[];
    /** The variable that moves the file to another folder. Without one, the agent must follow a link. */
    readonly variable?: string;
    /** The name of a folder beside the file, which the agent makes for as long as it refreshes the sign-in. */
    readonly refreshLock?: string;
  };
  /** Real folders with this project's conversations and memory. They are made if they are missing. */
  readonly conversations?: readonly string[];
  /** Files that the agent expects in those, by path. */
  readonly markers?: Readonly<Record<string, string>>;
  /** How the paths of further such folders begin. One that is made during the launch is saved at exit. */
  readonly conversationsPrefix?: string;
  readonly mixedConversations?: MixedConversations;
  readonly logs?: readonly SharedLog[];
  /** Folders that cannot be split by project. Guarded launches in one project share a folder in place of each. */
  readonly separate?: readonly string[];
  /** Variables that send the agent to those. */
  readonly env?: Readonly<Record<string, string>>;
}

export const withoutKeys = (table: Table, names: readonly string[]): Table =>
  Object.fromEntries(Object.entries(table).filter(([name]) => !names.includes(name)));

export const topLevel = (...names: string[]): KeyPath[] => names.map((name) => [name]);
