// direnv keeps its own approvals and list of files, and `eval "$(direnv export bash)"` succeeds even when it refuses.
import { join } from "node:path";
import { orUndefined } from "../base/errors";
import type { ProfileContext, ScriptExports } from "../policy/environment";
import type { Profile } from "../policy/profile";

const usesDirenv = ({ init_script }: Profile): boolean => /^[^#\n]*\bdirenv["']?\s+export\b/m.test(init_script);

/** The files that direnv's result depends on, its record of approval among them. Undefined if they cannot be told. */
export function direnvFiles({ profile, root }: ProfileContext, { values }: ScriptExports): string[] | undefined {
  const encoded = values.get("DIRENV_WATCHES");
  if (encoded === undefined) return usesDirenv(profile) ? [join(root, ".envrc")] : [];
  return orUndefined(() => {
    const json = process.getBuiltinModule("node:zlib").inflateSync(Buffer.from(encoded, "base64url"));
    // The member's name depends on direnv's version.
    const watches: { Path?: string; path?: string }[] = JSON.parse(json.toString());
    const files = watches.map((it) => it.Path ?? it.path);
    return files.every((file) => typeof file === "string") ? files : undefined;
  });
}

export function direnvWarning(profile: Profile, exports: ScriptExports | undefined): string | undefined {
  if (!exports || !usesDirenv(profile)) return undefined;
  const { isConfined, home, paths } = profile.traits;
  const names = [...exports.values.keys(), ...exports.uncachedExports.keys(), ...exports.unset];
  const isEmpty = names.every((name) => name.startsWith("DIRENV_"));
  const seesApproval = home === "real" || paths.read.some((path) => path.includes("direnv"));
  if (isConfined && (isEmpty || !seesApproval)) {
    return "init_script gets nothing from direnv, since .envrc or its approval is hidden or redacted here. Set those variables with env or secrets in the profile.";
  }
  return isEmpty ? "init_script got nothing from direnv. If .envrc is blocked: direnv allow" : undefined;
}
