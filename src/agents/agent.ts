import type { Place } from "../base/place";
import type { Secret } from "../base/secret";
import type { BriefRecipe } from "./brief";
import type { AgentContext, AgentQuery, AgentSetup, NamedPath } from "./context";
import type { GuardContext, GuardRecipe } from "./guard";
import type { McpPlaces } from "./shared/mcp-places";

export type { AgentContext, AgentSetup };

/** Files from which an agent takes variables again after envgate has filtered them. */
export interface Reloads {
  /** `.env` files that leave a variable alone if it already holds `filler`. Without one, they win over any value. */
  readonly dotenvDefaults?: { readonly files: readonly string[]; readonly filler?: string };
  /** `.env` files that win over the environment. */
  readonly dotenvOverrides?: readonly string[];
  /** Whether its shell reads the user's start-up files. */
  readonly shellStartup?: boolean;
}

/** Where one of an agent's keys is meant to go. Only the user's own settings choose it. */
export interface Upstream {
  /** The variable that holds the key. */
  readonly variable: string;
  readonly api: "anthropic" | "openai" | "gemini";
  /** As the agent would have used it. */
  readonly baseUrl: string;
  /** The part of the API's paths that this agent expects its base URL to include. */
  readonly basePath: "" | "/v1" | "/v1beta" | "/backend-api/codex";
  /** For an agent that can use several at once: which one this is. */
  readonly provider?: string;
  /** Where a request with this header goes instead, for an agent whose sign-in decides its host. */
  readonly withHeader?: { readonly name: string; readonly baseUrl: string };
  /** Further headers that a gateway wants, and the variables that they came from. */
  readonly headers?: { readonly lines: Secret; readonly variables: readonly string[] };
}

export interface BrokeredKey extends Upstream {
  /** Undefined if the agent keeps its own sign-in, which the broker passes through. */
  readonly placeholder: string | undefined;
  /** The base URL to give the agent. */
  readonly url: string;
  /** The requests are masked, so nothing may send them another way. */
  readonly isMasked: boolean;
}

export interface MaskedLaunch {
  readonly upstreams: readonly Upstream[];
  readonly hasOwnHome: boolean;
  readonly takesFlags: boolean;
  /** `agent_key` is `broker`. */
  readonly isKeyHeld: boolean;
  readonly isGuarded: boolean;
  /** Whether the agent or the broker gets this variable. */
  readonly hasKey: (name: string) => boolean;
}

/** How to bring an agent's requests to the broker, without changing how it signs in. */
export interface MaskRecipe {
  /** Where it goes with a sign-in that it keeps. Each is used unless a key for the same provider is brokered. */
  readonly passThrough: readonly Upstream[];
  /** Variables that lose to a saved sign-in. Brokering one would change who is billed. */
  readonly unusedKeys?: readonly string[];
  /** Its variables stay with it, unless `agent_key` says otherwise. */
  readonly keepsKeys?: boolean;
  /** Which of this launch's requests can go past the mask. */
  readonly gaps?: readonly string[];
}

/** What an agent's hooks can do for the mask in this launch. */
export interface HooksWay {
  /** Why they must be the way in. Without a reason, they only notice that the base URL was bypassed. */
  readonly reason: string | undefined;
  /** Why they would not run. */
  readonly obstacle: string | undefined;
  /** What gets past the way that is used. */
  readonly misses: readonly string[];
  readonly startsSession: boolean;
}

/** The proxy as the way into the mask, for requests whose base URL must not or cannot move. */
export interface Inspection extends Pick<MaskRecipe, "gaps" | "unusedKeys"> {
  /** Why the base URL will not do. */
  readonly reason: string;
  /** Requests under these are masked. A host may start with `*.`. */
  readonly baseUrls: readonly string[];
  /** A reply from one of those hosts that names further base URLs. */
  readonly discovery?: { readonly path: RegExp; baseUrlsIn(reply: unknown): readonly string[] };
  /** Its other providers still go by their base URLs. */
  readonly isPartial?: boolean;
  /** Why its requests would not come to the proxy. */
  readonly obstacle?: string;
}

export interface MaskHooks {
  readonly url: string;
  readonly isWayIn: boolean;
}

/** How an agent reaches its host, where its own settings say more than its variables do. */
export interface Connection {
  /** The variables for a proxy or an authority, as the agent sees them. An empty value unsets one. */
  readonly variables?: Readonly<Record<string, string>>;
  /** Paths of PEM files. */
  readonly clientCertificate?: { readonly cert: string; readonly key: string; readonly passphrase?: Secret };
}

export interface Hook {
  /** For a POSIX shell. */
  readonly command: string;
  readonly timeoutSeconds: number;
  readonly failsClosed: boolean;
}

/** How an agent asks its hook about a tool call, and how it takes the answer. To pass, a hook prints nothing. */
export interface HookDialect {
  /** The shell command; undefined for another tool; anything else if the input makes no sense. */
  commandIn(input: Record<string, unknown>): unknown;
  block(reason: string): object;
  warn(text: string): object;
  /** Why the hook would not run in this launch. */
  obstacle?(context: AgentContext, hasOwnHome: boolean): string | false | undefined;
  /** Whether only flags can install it. */
  readonly needsFlags?: boolean;
  /** What is known to get past it. */
  readonly unscanned?: string;
  /** For an agent that silently skips a hook which it does not trust. `home` is an empty folder. */
  trustQuery?(context: AgentContext, hook: Hook, home: string): TrustQuery;
}

/** Asks an agent whether it would run a hook. */
export interface TrustQuery extends AgentQuery {
  /** Why the hook would be skipped. `lastResult` is undefined if the agent did not answer. */
  flaw(lastResult: unknown): string | undefined;
}

/** An MCP server for the agent to start: envgate's helper, which needs `variable` from the agent's environment. */
export interface GatedServer {
  readonly name: string;
  readonly command: string;
  readonly args: readonly string[];
  readonly variable: string;
}

export interface McpSupport {
  readonly through: "flags" | "home" | "environment" | "protocol";
  readonly isUntested?: boolean;
}

/** What a launch has arranged, and the agent must be told of. */
export interface Integrations {
  /** A separate home. */
  readonly home: string | undefined;
  readonly keys: readonly BrokeredKey[];
  /** A private folder for this launch's own files. */
  readonly launchFilesDir: string;
  readonly hook: Hook | undefined;
  readonly maskHooks?: MaskHooks;
  readonly inspection?: Inspection;
  /** The proxy's variables, if only the agent needs them and its commands do not. */
  readonly agentOnlyVariables?: readonly string[];
  /** A file that appears once the proxy has masked a request to the model. */
  readonly maskedMark?: string;
  /** The names that a start-up file must not bring back. */
  readonly withheld: readonly string[];
  readonly servers: readonly GatedServer[];
  /** Whether the child gets this variable. */
  readonly childGets: (name: string) => boolean;
  /** Its value, for an agent whose settings could replace it. */
  readonly childValue?: (name: string) => string | undefined;
  /** A script for `commandEnvFile`. Undefined if envgate could not write it. */
  readonly allowedEnvFile?: string | undefined;
  /** Whether envgate can add to its arguments. */
  readonly takesFlags?: boolean;
  /** Whether it runs in envgate's sandbox. */
  readonly isConfined: boolean;
  /** The entries of one of the user's folders, or undefined if it is not a folder. */
  readonly list: (path: string) => readonly string[] | undefined;
}

export interface Subscription {
  readonly file: string;
  /** The agent's other files say that it is signed in, and the platform keeps the token in its keychain instead. */
  readonly isInKeychain?: boolean;
  readonly overriddenBy: readonly string[];
  /** Whether this launch would use the subscription but for that variable. If left out, the file's presence decides. */
  losesTo?(variable: string): boolean;
}

/** How to tell other programs that have an agent's name. One in another npm package is always such a program. */
export interface Namesakes {
  /** Matches their real paths. */
  readonly installedAs?: RegExp;
  /** Whether only they take these arguments. */
  takes?(args: readonly string[]): boolean;
}

/** `unknown` where the sign-in can lie somewhere that no file shows, such as a keychain or a cloud's own tools. */
export type OwnSignIn = "found" | "none" | "unknown";

export interface Agent {
  readonly id: string;
  /** The agent whose settings and sign-in this one shares. */
  readonly variantOf?: string;
  readonly commands: readonly string[];
  readonly packages: readonly string[];
  /** Matches its program's real path, where its own installer gives that another name. */
  readonly installedAs?: RegExp;
  /** Where in the home an installer puts its program, if that leaves it off PATH. */
  readonly programInHome?: string;
  /** For an agent whose command is a short or common word. */
  readonly namesakes?: Namesakes;
  /** Finds its version, as the first group, in its program's real path. */
  readonly versionInPath?: RegExp;
  /** The variable that it sets for its children. */
  readonly marker?: string;
  /** Its plain settings, as names or globs in capitals. */
  readonly settings: readonly string[];
  /** Its own hosts for the model and the sign-in. Telemetry and update hosts are left out: it works without them. */
  readonly hosts?: readonly string[];
  /** Further hosts, such as a cloud's, that the user's own variables and settings choose. */
  configuredHosts?(context: AgentContext): readonly string[];
  /**
   * Its subcommands that update it, sign in and out, or change its settings. They run without the guard, so none may
   * start a server or a hook, and each must be true: it takes any other word for a prompt. `a|b` is either word, and
   * `...` any operands.
   */
  readonly maintenance?: readonly string[];
  /** Variables, as NAME=VALUE, that keep those from loading the project's code. */
  readonly maintenanceSettings?: readonly string[];
  /** The arguments with which it goes on with this folder's last conversation. */
  readonly resumeArguments?: readonly string[];
  readonly mcpPlaces?: McpPlaces;
  /** Its folders and files on the user's machine. A variant leaves them to the agent whose folders it shares. */
  readonly places?: readonly Place[];
  /**
   * For an agent that opens a transcript only for each write. `files` is a pattern for the JSON in which it notes each
   * running session's `pid`, `sessionId` and `startedAt`. `shared` are the transcripts that are named after no session.
   */
  readonly sessionNotes?: { readonly files: string; readonly shared: readonly string[] };
  /** The variables that it signs in with. */
  signIn(context: AgentContext): readonly string[];
  /** The variables that name files which it signs in with. Those of `signIn` need not be repeated. */
  signInFileVariables?(context: AgentContext): readonly string[];
  /** The files and folders of a project that configure it, and so can make it run code. */
  readonly projectSettings?: readonly string[];
  /** The project's folders of skills, commands and subagents, which can run programs too. */
  readonly projectSkills?: readonly string[];
  /** The project's file in which it saves each "don't ask again". */
  readonly permissionsFile?: string;
  /** Where a subscription's sign-in is saved, and the variables that silently win over it. */
  subscription?(context: AgentContext): Subscription;
  /** Whether it is signed in without any variable, in the real home. */
  hasSavedSignIn?(context: AgentContext): boolean;
  /** For an agent of which more is known than `hasSavedSignIn` tells. */
  ownSignIn?(context: AgentContext, hasKeyring: boolean): OwnSignIn;
  /** Whether its model is reached through a cloud, such as Bedrock or Vertex. */
  usesCloud?(context: AgentContext): boolean;
  /** The files that can hold its sign-in. */
  signInFiles?(context: AgentContext): readonly string[];
  reloads?(context: AgentContext): Reloads;
  /** The variables that move its home, with their places in a separate one. */
  readonly homes?: Readonly<Record<string, string>>;
  /** The variables that name a file in the real home, and so are cleared in a separate one. */
  readonly settingsVariables?: readonly string[];
  /** The variables that move its caches, each with a folder name that launches can share. */
  readonly caches?: Readonly<Record<string, string>>;
  /** Its own variables that name certificates to trust. */
  readonly certificateVariables?: readonly string[];
  /** The variables that send it to another host. */
  readonly baseUrlVariables?: readonly string[];
  /** The `.env` files that it loads from a project. */
  readonly projectDotenvFiles?: readonly string[];
  /** Its own sandbox makes a user namespace. */
  readonly needsUserNamespace?: boolean;
  /** Why nobody can tell where its requests go, such as a settings file that does not parse. It names the file. */
  unknownDestination?(context: AgentContext): string | undefined;
  connection?(context: AgentContext): Connection;
  /** The broker's recipe. A string says why there is none here. */
  upstreams?(context: AgentContext): readonly Upstream[] | string;
  /** What it does differently behind the broker. `explain` lists these, and `run` warns only of what the user would miss. */
  brokerDifferences?(route: BrokeredKey): readonly string[];
  /** A string says why it cannot be masked here. If left out, its own sign-in goes to its first upstream. */
  maskRecipe?(context: AgentContext, launch: MaskedLaunch): MaskRecipe | string;
  maskHooks?(context: AgentContext, launch: MaskedLaunch): HooksWay;
  inspection?(context: AgentContext, launch: MaskedLaunch): Inspection | undefined;
  /** Whether it can be pointed at the broker only by flags. */
  readonly needsFlagsForBroker?: boolean;
  readonly hook?: HookDialect;
  readonly mcp?: McpSupport;
  /** How to give it instructions for one launch. */
  readonly brief?: BriefRecipe;
  /** What the guard shows of its own folder. If left out, the first of `homes` gets the usual treatment. */
  guard?(context: GuardContext): GuardRecipe;
  /** What its arguments and the user's own settings name, for a sandbox to show. If left out, its MCP servers' programs. */
  namedPaths?(context: AgentContext, hasOwnHome: boolean): NamedPath[];
  /** The variables that `guard` reads, beyond `homes`, `settingsVariables` and those of XDG. */
  readonly guardVariables?: readonly string[];
  /** Whether these arguments open a full-screen interface, which at once covers what envgate has printed. */
  takesOverScreen?(context: AgentContext): boolean;
  /** The flags and subcommands with which it answers one prompt and ends, so that a success means it used its model. */
  readonly answersOnceWith?: readonly string[];
  /** It runs its commands with `bash -lc`. */
  readonly usesLoginShell?: boolean;
  setUp?(context: AgentContext, integrations: Integrations): AgentSetup;
  /** Flags without which the filter would not hold. `version` gives the agent's, where its installation tells it. */
  filterFlags?(context: AgentContext, version: () => string | undefined): readonly string[];
}

export interface Recognition {
  readonly agent: Agent;
  /** The command up to where the agent's own arguments begin. Undefined if no flag can be handed to it. */
  readonly launcher: readonly string[] | undefined;
  /** Where the launcher's last word leads, through PATH and links. Only for an agent with `versionInPath`. */
  readonly realPath?: string;
  readonly args: readonly string[];
}
