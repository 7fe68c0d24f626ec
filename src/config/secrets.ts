import { UserError } from "../base/errors";
import { expandPath, getVariable } from "../base/host";
import { Secret } from "../base/secret";
import type { ProfileContext } from "../policy/environment";
import type { SecretSource } from "../policy/setting";
import { readBytes } from "../system/files";
import type { HelperRunner } from "../system/helper";
import { helperEnv } from "../system/helper-env";
import { HELPER_ID, killOrphans, newHelperId } from "../system/orphans";
import { findProgram, platformAdviceFor } from "../system/program";
import { isInForeground } from "../system/terminal";
import { decodeText } from "../system/text";

/** Long enough to find a security key and touch it. */
const TIMEOUT_SECONDS = 120;
const MAX_BYTES = 64 * 1024;

async function fetchValue(
  source: SecretSource,
  { host, root, profile }: ProfileContext,
  run: HelperRunner,
  tag: string,
): Promise<string> {
  const fail = (cause: string): never => {
    throw new UserError(cause, "");
  };
  if (source.env !== undefined) {
    if (host.undecodable.has(source.env)) fail(`${source.env} is not UTF-8.`);
    return getVariable(host, source.env) ?? fail(`${source.env} is not set.`);
  }
  let bytes: Buffer;
  if (source.file !== undefined) {
    const path = expandPath(host, source.file, root);
    bytes = readBytes(path, { limit: MAX_BYTES }) ?? fail(`${path} does not exist.`);
  } else {
    const argv = source.command ?? [];
    const [first = ""] = argv;
    const word = /^~[\\/]/.test(first) ? expandPath(host, first, root) : first;
    const searched = { ...host, cwd: root };
    const program =
      findProgram(word, searched) ??
      fail(`${word.split(" ")[0]} was not found. ${platformAdviceFor(word, searched) ?? ""}`.trimEnd());
    // Many programs load code from their working directory, which a sandboxed agent can write.
    const cwd = profile.traits.isConfined ? "/" : root;
    const options = { timeoutSeconds: TIMEOUT_SECONDS, maxBytes: MAX_BYTES, mayPrompt: isInForeground() };
    const env = helperEnv(host, "permissive", { [HELPER_ID]: tag });
    const { failure, stdout } = await run({ program, argv, env, cwd }, options);
    bytes = failure ? fail(`${word} ${failure}.`) : stdout;
  }
  const text = decodeText(bytes).trimEnd();
  return text.includes("\0") || text.includes("\uFFFD") ? fail("its value is not text.") : text;
}

function remedyFor({ command }: SecretSource, { profile }: ProfileContext): string {
  if (!command) return "Mend its source under secrets.";
  if (!profile.traits.isConfined) return "Run its command yourself to see why.";
  return "With the sandbox on, its command starts in /. Run it there to see why, and give it absolute paths.";
}

/** One at a time, because each may prompt. */
export async function resolveSecrets(
  sources: Readonly<Record<string, SecretSource>>,
  context: ProfileContext,
  run: HelperRunner,
  onSecret?: (name: string, secret: Secret) => void,
): Promise<Map<string, Secret>> {
  const secrets = new Map<string, Secret>();
  for (const [name, source] of Object.entries(sources)) {
    const tag = newHelperId();
    try {
      const value = await fetchValue(source, context, run, tag);
      if (value.trim() === "") throw new UserError("its source is empty.", "");
      const secret = new Secret(value);
      secrets.set(name, secret);
      onSecret?.(name, secret);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      // Only after a failure: one that succeeds may have started the user's browser or gpg-agent.
      if (source.command) killOrphans(tag);
      throw new UserError(
        `profile ${context.profile.name} in ${context.root}: cannot resolve the secret ${name}: ${error.message}`,
        remedyFor(source, context),
      );
    }
  }
  return secrets;
}
