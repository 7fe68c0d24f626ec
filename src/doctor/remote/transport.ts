// Turns the user's prefix into a command that runs `sh` remotely and forwards no credential.

import { UserError } from "../../base/errors";
import { matchesGlob } from "../../base/glob";
import type { Host } from "../../base/host";
import { secretNamesIn, secretParts } from "../../policy/detect/classify";
import { isDistinctive } from "../../policy/detect/value-shape";
import type { HelperRunner } from "../../system/helper";
import { helperEnv } from "../../system/helper-env";
import { findProgram, requireProgram } from "../../system/program";
import { splitWords } from "./words";

const SETTINGS_TIMEOUT_SECONDS = 5;

const isSsh = (word: string): boolean => /(^|[\\/])ssh(\.exe)?$/i.test(word);

const holdsValue = (text: string, value: string): boolean =>
  secretParts(value).some((part) => isDistinctive(part) && text.includes(part));

/** What `ssh -G` prints, which connects to nothing. No option can undo a file's SendEnv, so ssh must be asked. */
async function sshSettings(host: Host, words: string[], run: HelperRunner): Promise<string | undefined> {
  const [ssh = "", ...args] = words.slice(words.findIndex(isSsh));
  const program = findProgram(ssh, host);
  if (!program) return undefined;
  const invocation = { program, argv: [ssh, "-G", ...args], env: helperEnv(host, "permissive"), cwd: host.cwd };
  const { failure, stdout } = await run(invocation, { timeoutSeconds: SETTINGS_TIMEOUT_SECONDS });
  return failure ? undefined : stdout.toString();
}

function isSentBySsh(settings: string, name: string, value: string): boolean {
  return [...settings.matchAll(/^(sendenv|setenv) (.*)$/gm)].some(([, key, text = ""]) =>
    key === "sendenv" ? matchesGlob(text, name) : holdsValue(text, value),
  );
}

/** `forwarded` are the credentials that the prefix would forward, and that were therefore withheld from it. */
export async function prepareTransport(host: Host, prefix: string, run: HelperRunner) {
  const words = splitWords(prefix, host.platform);
  const [first, ...rest] = words;
  if (!first) throw new UserError("--remote names no command.", "Give one such as --remote 'ssh HOST'.");
  const credentials = secretNamesIn(host.env);
  const valueIn = (name: string): string => host.env.get(name) ?? "";
  const inArguments = credentials.find((name) => holdsValue(words.join(" "), valueIn(name)));
  if (inArguments)
    throw new UserError(`--remote holds the value of ${inArguments}.`, "Take it out: any process can read arguments.");
  const program = requireProgram(first, host);

  const permitted = helperEnv(host, "permissive");
  const given = credentials.filter((name) => name in permitted);
  const settings = words.some(isSsh) ? await sshSettings(host, words, run) : "";
  // `docker exec -e NAME` copies a variable by name.
  const named = rest.map((word) => word.replace(/^(-[a-z]*e=?|--env=)/, ""));
  const forwarded = given.filter((name) => named.includes(name) || isSentBySsh(settings ?? "", name, valueIn(name)));
  // A wrapper hides ssh's settings, and most systems ship with `SendEnv LC_*`.
  const withheld = given.filter((name) => settings === undefined || name.startsWith("LC_") || forwarded.includes(name));
  const narrowed = { ...host, env: new Map([...host.env].filter(([name]) => !withheld.includes(name))) };

  const argv = [first, ...(isSsh(first) ? ["-o", "BatchMode=yes"] : []), ...rest, "sh"];
  return { invocation: { program, argv, env: helperEnv(narrowed, "permissive"), cwd: host.cwd }, forwarded };
}
