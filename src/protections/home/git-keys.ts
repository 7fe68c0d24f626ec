// The git settings that a separate home carries. Any other may hold a credential or name a hook, a pager or a signer.
import { wordSet } from "../../base/glob";
import { splitKey } from "../../base/quote";

/** Sections in which every key is a plain choice. */
const SECTIONS = wordSet(`advice am apply branch checkout clean clone color column feature fetch fsck grep index log
  maintenance notes pack protocol pull push rebase receive rerere revert safe stash status transfer versionsort worktree`);

/** A star stands for any subsection. */
const KEYS = wordSet(`
  core.abbrev core.autocrlf core.checkstat core.commentchar core.commentstring core.compression core.eol core.filemode
  core.ignorecase core.longpaths core.precomposeunicode core.protecthfs core.protectntfs core.quotepath core.safecrlf
  core.sharedrepository core.symlinks core.trustctime core.untrackedcache core.whitespace

  author.name author.email committer.name committer.email user.useconfigonly
  commit.cleanup commit.status commit.verbose format.pretty format.signoff i18n.commitencoding i18n.logoutputencoding
  init.defaultbranch init.defaultobjectformat init.defaultrefformat remote.pushdefault tag.sort
  submodule.recurse submodule.fetchjobs blame.date remote.*.prune remote.*.prunetags

  gc.auto gc.autodetach gc.pruneexpire gc.reflogexpire gc.reflogexpireunreachable gc.worktreepruneexpire
  gc.*.reflogexpire gc.*.reflogexpireunreachable gc.rerereresolved gc.rerereunresolved

  diff.algorithm diff.colormoved diff.colormovedws diff.context diff.ignoresubmodules diff.indentheuristic
  diff.mnemonicprefix diff.noprefix diff.renamelimit diff.renames diff.submodule diff.wserrorhighlight
  diff.*.binary diff.*.wordregex diff.*.xfuncname

  merge.autostash merge.conflictstyle merge.directoryrenames merge.ff merge.log merge.renamelimit merge.renames
  merge.renormalize merge.verifysignatures merge.*.name merge.*.driver merge.*.recursive

  filter.*.clean filter.*.smudge filter.*.process filter.*.required
  lfs.allowincompletepush lfs.concurrenttransfers lfs.fetchexclude lfs.fetchinclude lfs.locksverify lfs.*.locksverify

  url.*.insteadof url.*.pushinsteadof
  http.postbuffer http.proxy http.*.proxy http.sslbackend http.sslcainfo http.*.sslcainfo http.version`);

/** These sign, go to a server, name other repositories, or are carried from the system's file too. */
const EXCEPTIONS = wordSet("push.gpgsign push.pushoption maintenance.repo safe.directory");

export function isCarried(key: string, value: string): boolean {
  const { section, subsection, name } = splitKey(key);
  if (section === "alias" || section === "pretty") return !value.startsWith("!");
  // `always` would let a repository's submodule choose a transport that runs a command.
  if (section === "protocol" && name === "allow") return /^(never|user)$/i.test(value);
  if (SECTIONS.has(section)) return !EXCEPTIONS.has(key);
  return KEYS.has(subsection === undefined ? key : `${section}.*.${name}`);
}
