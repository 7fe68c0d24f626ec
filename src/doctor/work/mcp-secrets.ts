// Takes the secrets out of a server's entry, so that it can be printed.
import type { McpServer, Part, Template } from "../../agents/shared/mcp-servers";
import { classify, holdsSecret } from "../../policy/detect/classify";
import { secretsInText } from "../../policy/detect/redact";
import { isGenerated, isPath } from "../../policy/detect/value-shape";

export const textOf = (template: Template): string => template.filter((it) => typeof it === "string").join("");

export const variablesOf = (template: Template): string[] =>
  template.flatMap((it) => (typeof it === "string" ? [] : it.variable));

export const templatesOf = ({ command, env, url, headers }: McpServer): Template[] => [
  ...command,
  ...Object.values(env),
  url,
  ...Object.values(headers),
];

function mapTemplates(server: McpServer, change: (template: Template) => Template): McpServer {
  const inTable = (table: McpServer["env"]): McpServer["env"] =>
    Object.fromEntries(Object.entries(table).map(([key, template]) => [key, change(template)]));
  const { command, env, url, headers } = server;
  return { ...server, command: command.map(change), env: inTable(env), url: change(url), headers: inTable(headers) };
}

/** Writes out each variable for which `textFor` has a text. Neighbouring texts are joined, as a secret may span them. */
export function withValues(server: McpServer, textFor: (part: Exclude<Part, string>) => string | undefined): McpServer {
  return mapTemplates(server, (template) => {
    const parts: Part[] = [];
    for (const written of template) {
      const part = typeof written === "string" ? written : (textFor(written) ?? written);
      const last = parts.at(-1);
      if (typeof part === "string" && typeof last === "string") parts[parts.length - 1] = last + part;
      else parts.push(part);
    }
    return parts;
  });
}

/** The `fallback` of each `${PASSWORD:-fallback}`. */
export const fallbackSecrets = (server: McpServer): string[] =>
  templatesOf(server)
    .flat()
    .flatMap((part) =>
      typeof part !== "string" && part.fallback && holdsSecret(classify(part.variable, part.fallback))
        ? part.fallback
        : [],
    );

const SECRET_FLAG = /^--?[\w-]*(key|token|secret|password|passwd|passphrase|auth|bearer|\b(pat|pass|pwd?))$/i;

/** What follows a flag such as `--api-key`. */
function flagSecrets(command: readonly Template[]): string[] {
  const words = command.map(textOf);
  return words.flatMap((word, index) => {
    const [flag = "", value = words[index + 1]] = word.split(/=(.*)/s);
    return SECRET_FLAG.test(flag) && value && !value.startsWith("-") ? value : [];
  });
}

/** No flag or name says what these are, as in `server -k VALUE`, so they may be keys. Paths and digests are not. */
const generatedValues = (text: string): string[] =>
  text
    .replace(/@sha256:[\da-f]{64}/g, "")
    .split(/[\s,;]|:(?!\\)/)
    .filter((piece) => !isPath(piece))
    .flatMap((piece) => [piece, ...piece.split(/[^\w+-]/)])
    .filter(isGenerated);

function replaced(template: Template, secret: string, variable: string): Template {
  return template.flatMap((part): Part[] =>
    typeof part === "string"
      ? part.split(secret).flatMap((text, index) => [...(index > 0 ? [{ variable }] : []), ...(text ? [text] : [])])
      : [part],
  );
}

export interface CleanServer extends McpServer {
  /** The variables that now stand where a secret was written. */
  readonly moved: readonly string[];
}

/** `known` are the secrets that were found in its file. */
export function withoutSecrets(server: McpServer, known: readonly string[]): CleanServer {
  const isSecret = ([name, template]: [string, Template]): boolean =>
    variablesOf(template).length === 0 &&
    textOf(template) !== "" &&
    (holdsSecret(classify(name, textOf(template))) || known.some((it) => textOf(template).includes(it)));
  const named = Object.entries(server.env).filter(isSecret);
  const moved = named.map(([name]) => name);
  let clean: McpServer = {
    ...server,
    env: { ...server.env, ...Object.fromEntries(moved.map((variable) => [variable, [{ variable }]])) },
  };

  const texts = (): string[] => templatesOf(clean).flatMap((it) => it.filter((part) => typeof part === "string"));
  const labelled = [...flagSecrets(server.command), ...known, ...texts().flatMap(secretsInText)];
  const local = [...server.command, ...Object.values(clean.env)].map(textOf);
  const secrets = new Set([...labelled, ...local.flatMap(generatedValues)]);
  const stem = `MCP_${server.name.toUpperCase().replace(/\W/g, "_")}_SECRET`;
  for (const secret of [...secrets].filter(Boolean).sort((a, b) => b.length - a.length)) {
    if (!texts().some((text) => text.includes(secret))) continue;
    const variable = moved.includes(stem) ? `${stem}_${moved.length + 1}` : stem;
    clean = mapTemplates(clean, (template) => replaced(template, secret, variable));
    moved.push(variable);
  }
  return { ...clean, moved };
}
