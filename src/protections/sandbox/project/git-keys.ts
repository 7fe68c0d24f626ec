// Which of git's settings are harmless. Any other could run a program, read a file or send a push elsewhere.
import type { GitEntry } from "../../../system/git";

/** `*` is an optional subsection. */
const keyPattern = (keys: string): RegExp =>
  new RegExp(`^(${keys.trim().replaceAll(".", "\\.").replaceAll("*\\.", "(.*\\.)?").split(/\s+/).join("|")})$`, "s");

const NAMES_A_PROGRAM = keyPattern(`
  core.(fsmonitor|sshcommand|gitproxy|askpass|editor|pager|alternaterefscommand) sequence.editor pager.[\\w-]+
  credential.*.helper filter.*.(clean|smudge|process) diff.external diff.*.(command|textconv) merge.*.driver
  (difftool|mergetool|browser|man|guitool).*.(cmd|path) gpg.*.(program|defaultkeycommand) interactive.difffilter
  remote.*.(uploadpack|receivepack|vcs) uploadpack.packobjectshook gc.recentobjectshook hook.*.command
  sendemail.*.(smtpserver|\\w+cmd) trailer.*.(cmd|command) tar.*.command imap.tunnel instaweb.httpd web.browser
  lfs.*.(path|args|clean|smudge|standalonetransferagent)
`);

const INCLUDES = keyPattern("include.path includeif.*.path");

/** No value of these names a program, a file or a host. */
const HARMLESS = keyPattern(`
  core.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|worktree)
  core.(autocrlf|eol|safecrlf|quotepath|whitespace|abbrev|compression|longpaths|commentchar|trustctime|checkstat)
  core.(sparsecheckout|sparsecheckoutcone|untrackedcache|preloadindex|splitindex|commitgraph|multipackindex)
  extensions.(worktreeconfig|objectformat|refstorage|relativeworktrees) (user|author|committer).(name|email)
  branch.*.(merge|rebase|description|autosetupmerge|autosetuprebase|sort|[\\w-]+-merge-base|github-pr-[\\w-]+)
  remote.*.(fetch|tagopt|prune|prunetags|skipdefaultupdate|followremotehead|gh-resolved)
  submodule.*.(active|branch|ignore|shallow|recurse|fetchrecursesubmodules|fetchjobs) filter.*.required
  lfs.*.(repositoryformatversion|access|locksverify|fetchinclude|fetchexclude|concurrenttransfers)
  pull.(rebase|ff|autostash) push.(default|autosetupremote|followtags) fetch.(prune|prunetags|parallel|writecommitgraph)
  merge.(ff|conflictstyle|log|renames|renamelimit|autostash) rebase.(autostash|autosquash|updaterefs|forkpoint)
  diff.(algorithm|renames|renamelimit|colormoved|mnemonicprefix|noprefix|context|submodule|ignoresubmodules)
  commit.(gpgsign|verbose|cleanup) tag.(gpgsign|sort) init.defaultbranch gc.(auto|autodetach) maintenance.(auto|strategy)
  (advice|color|column|feature|grep|index|log|rerere|status).*.[\\w-]+ http.(postbuffer|version) worktree.guessremote
`);

const NAMES_A_REPOSITORY = keyPattern("remote.*.url submodule.*.url");

const NAMES_A_REMOTE = keyPattern("branch.*.remote extensions.partialclone");

/** git fetches a missing object from such a remote by itself. */
const FETCHES_UNASKED = /^remote\.(.+)\.(?:promisor|partialclonefilter)$/s;

const SUBMODULE_UPDATE = keyPattern("submodule.*.update");

const BOOLEAN = /^(true|false|yes|no|on|off|0|1|)$/i;

/** What `git lfs install` writes. */
const LFS_COMMAND = /^git-lfs (clean -- %f|smudge (--skip )?-- %f|filter-process( --skip)?)$/;

const ALIAS_THAT_RUNS = /^\W*!|(^|\s)\W*(-[cxO]|--(exec|config|upload-pack|receive-pack|extcmd|open)|run|foreach)/;

/** Of their options, only `--output` is a danger. Most other commands have one that runs a program. */
const HARMLESS_COMMAND =
  /^(add|blame|branch|checkout|cherry-pick|commit|diff|log|reset|restore|show|stash|status|switch|tag)\s/;

/** git loads a tool's definition from a path that it builds from the name. */
const NAMES_A_TOOL = keyPattern("(diff|merge).(gui)?tool");

/** `name::address` starts a helper program, and a leading dash would be read as an option. */
const RUNS_A_HELPER = /^(-|[\w.+-]+::)/;

/** git takes an address or a path in place of a remote's name. */
const ADDRESS = /[:/]/;

export const isInclude = ({ key }: GitEntry): boolean => INCLUDES.test(key);

export function namesProgram({ key, value }: GitEntry): boolean {
  if (key.startsWith("alias.")) return ALIAS_THAT_RUNS.test(value);
  if (SUBMODULE_UPDATE.test(key)) return value.startsWith("!");
  return NAMES_A_PROGRAM.test(key) && !BOOLEAN.test(value) && !LFS_COMMAND.test(value);
}

/** git accepts quotes within an option, and any prefix of its name. */
function isHarmlessAlias(value: string): boolean {
  const unquoted = value.replace(/["'\\]/g, "");
  if (/^\w[\w-]*$/.test(unquoted)) return true;
  return HARMLESS_COMMAND.test(unquoted) && !/--ou(?!rs)/.test(unquoted);
}

export interface History {
  /** The file set this key before: a new remote is ordinary, and a changed one is a redirect. */
  readonly hadKey: boolean;
  /** False for a remote that the agent has added beside the user's, or could add later. */
  isUsersRemote(name: string): boolean;
}

export function isRisky(entry: GitEntry, { hadKey, isUsersRemote }: History): boolean {
  const { key, value } = entry;
  if (key.startsWith("alias.")) return !isHarmlessAlias(value);
  if (NAMES_A_TOOL.test(key)) return value.includes("/");
  if (NAMES_A_REPOSITORY.test(key)) return hadKey || RUNS_A_HELPER.test(value);
  if (NAMES_A_REMOTE.test(key)) return RUNS_A_HELPER.test(value) || ADDRESS.test(value) || !isUsersRemote(value);
  const promisor = FETCHES_UNASKED.exec(key)?.[1];
  if (promisor !== undefined) return !isUsersRemote(promisor);
  if (NAMES_A_PROGRAM.test(key) || SUBMODULE_UPDATE.test(key)) return namesProgram(entry);
  return !HARMLESS.test(key);
}
