// What each word of `envgate allow` stands for.
import { UserError } from "../base/errors";
import { isGlob } from "../base/glob";
import { expandPath, type Host, isWithin, tilde } from "../base/host";
import { shellWord } from "../base/quote";
import { didYouMean } from "../base/spelling";
import { cacheFolder, configFolder, stateFolder } from "../config/locations";
import { GRANT_NAMES } from "../protections/proxy/grants/settings";
import { hostText, isLoopbackName, isPort, parsePattern } from "../protections/proxy/network/host-pattern";
import { HOST_SETS } from "../protections/proxy/network/host-sets";
import { realPaths, resolveAhead } from "../protections/sandbox/links";
import { entryAt, realPathOf } from "../system/files";
import type { Allowance } from "./store";

type Meaning = Pick<Allowance, "kind" | "value">;

const PATH = /^(~|\.\.?)([\\/]|$)|^[\\/]|^[A-Za-z]:[\\/]/;
const NAME = /^\$?[A-Za-z_]\w*$/;

export const isPathWord = (word: string): boolean => PATH.test(word);

export function hostOrPort(word: string): { kind: "host" | "port"; value: string } | undefined {
  if (/^\d+$/.test(word)) {
    if (isPort(Number(word))) return { kind: "port", value: String(Number(word)) };
    throw new UserError(`${word} is no port.`, "A port is from 1 to 65535.");
  }
  if (word.startsWith("@")) {
    if (HOST_SETS.has(word)) return { kind: "host", value: word };
    const sets = [...HOST_SETS.keys()];
    throw new UserError(`there is no set ${word}.${didYouMean(word, sets)}`, `The sets are ${sets.join(", ")}.`);
  }
  const pattern = /[.:]|^localhost$/.test(word) ? parsePattern(word) : undefined;
  if (!pattern) return undefined;
  const { name, port } = pattern;
  if (!isLoopbackName(name))
    return { kind: "host", value: hostText({ ...pattern, port: undefined }) + (port ? `:${port}` : "") };
  if (port) return { kind: "port", value: String(port) };
  throw new UserError(`${name} is allowed port by port.`, "Name the port, as in: envgate allow 5432");
}

/** A way to write it that cannot be a file's name. */
function unmistakable({ kind, value }: Meaning): string {
  if (kind === "port") return `localhost:${value}`;
  return kind === "host" ? `${value}:443` : `'$${value}'`;
}

/** `isStored` says that it is only to be removed, so that a path need not exist. */
export function meaningOf(host: Host, word: string, isStored: (meaning: Meaning) => boolean): Meaning {
  const path = expandPath(host, word, host.cwd);
  if (isPathWord(word)) {
    const meaning = { kind: "path", value: realPathOf(path) ?? path } as const;
    if (realPathOf(path) || isStored(meaning)) return meaning;
    throw new UserError(`${word} does not exist.`, "Check its spelling, or create it first.");
  }
  if (GRANT_NAMES.some((name) => name === word)) return { kind: "grant", value: word };
  const meaning =
    NAME.test(word) && word !== "localhost"
      ? ({ kind: "variable", value: word.replace("$", "") } as const)
      : hostOrPort(word);
  const isFile = entryAt(path) !== undefined;
  if (meaning && (!isFile || isStored(meaning))) return meaning;
  if (meaning)
    throw new UserError(
      `${word} could be a ${meaning.kind} or a path.`,
      `Write one of: envgate allow ${unmistakable(meaning)}, envgate allow ./${word}`,
    );
  if (isFile) throw new UserError(`${word} is a path.`, `Write it as: envgate allow ./${word}`);
  if (isGlob(word) && !word.includes("."))
    throw new UserError("envgate allow takes exact names.", "For a glob, use --pass.");
  // The word is not repeated, since a URL or an assignment can hold a secret.
  throw new UserError(
    "one of those words is no variable, path, host, port or grant.",
    word.includes("://")
      ? "For a URL, write its host alone, as in: envgate allow docs.example.com"
      : "Write DATABASE_URL, ./folder, docs.example.com, 5432 or github.",
  );
}

/** The agent suggests the word, so a link that it could have made must not choose what is opened. */
export function refusePlantedLink(host: Host, path: string, writable: readonly string[]): void {
  const { real, links } = resolveAhead(path);
  const isOpen = (it: string): boolean => realPaths(writable).some((folder) => isWithin(host, folder, it));
  if (isOpen(real) || !links.some((link) => isOpen(link.path))) return;
  throw new UserError(
    `${tilde(host, path)} leads to ${tilde(host, real)}, through a link that the agent can change.`,
    `If you mean that place: envgate allow ${shellWord(real)}`,
  );
}

/** Showing one of these would undo the guard, or let the agent allow things for itself. */
export function refuseWidePath(host: Host, path: string): void {
  const real = (folder: string): string => realPathOf(folder) ?? folder;
  const shown = tilde(host, path);
  if (isWithin(host, path, real(host.home)))
    throw new UserError(`${shown} is your home or above it.`, "Name the folder that the agent needs.");
  const own = [stateFolder(host), configFolder(host), cacheFolder(host)].map(real);
  if (own.some((folder) => isWithin(host, folder, path)))
    throw new UserError(`${shown} is envgate's own.`, "An agent that could change it could allow itself anything.");
  if (/^\/(proc|dev|sys|run)$|^\/proc\//.test(path))
    throw new UserError(`${shown} leads to other processes.`, "Name the file or the socket that the agent needs.");
}
