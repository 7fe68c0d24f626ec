// The MCP servers that the user or the project has given an agent, in one form for all agents.
import { asList, asTable, asText, type Table, valueAt } from "../../base/data";
import { ancestors } from "../../base/host";
import type { Agent, AgentContext } from "../agent";
import type { McpPlaces } from "./mcp-places";
import { joinPath } from "./user-files";

/** A piece of a setting: text, or a variable that is put in its place. */
export type Part = string | { readonly variable: string; readonly fallback?: string };

export type Template = readonly Part[];

export interface McpServer {
  readonly name: string;
  readonly file: string;
  readonly isProjects: boolean;
  /** Empty for a server that is reached by its URL. */
  readonly command: readonly Template[];
  readonly env: Readonly<Record<string, Template>>;
  readonly url: Template;
  readonly headers: Readonly<Record<string, Template>>;
}

/** `${NAME}`, `${NAME:-fallback}`, `${env:NAME}`, `{env:NAME}` and `$NAME`. */
const REFERENCE = /(\$\{(?:env:)?[A-Za-z_]\w*(?::-[^{}]*)?\}|\{env:[A-Za-z_]\w*\}|\$[A-Z_][A-Z\d_]*\b)/;

function parseTemplate(text: string): Template {
  return text.split(REFERENCE).flatMap((piece, index): Part[] => {
    if (index % 2 === 0) return piece ? [piece] : [];
    const [, variable = "", fallback] = /^\$?\{?(?:env:)?(\w+)(?::-(.*)\})?/s.exec(piece) ?? [];
    return [{ variable, fallback }];
  });
}

/** `docker run -e NAME` hands on a variable that the entry need not name again. */
function containerVariables([program = "", ...args]: readonly string[]): string[] {
  if (!/(^|[\\/])(docker|podman)(\.exe)?$/.test(program)) return [];
  return args.filter((word, index) => ["-e", "--env"].includes(args[index - 1] ?? "") && /^\w+$/.test(word));
}

const isScalar = (value: unknown): boolean => ["string", "number", "boolean"].includes(typeof value);

function settingsOf(entry: Table, { isLiteral }: McpPlaces): Pick<McpServer, "command" | "env" | "url" | "headers"> {
  const template = (text: string): Template => (isLiteral ? [text] : parseTemplate(text));
  const mapped = (table: unknown, make: (text: string) => Template): Record<string, Template> =>
    Object.fromEntries(
      Object.entries(asTable(table))
        .filter(([, value]) => isScalar(value))
        .map(([key, value]) => [key, make(String(value))]),
    );
  const words = [entry.command, asList(entry.args)].flat().filter(isScalar).map(String);
  const named = asList(entry.env_vars).flatMap((it) => asText(it) ?? asText(valueAt(it, "name")) ?? []);
  const inherited = isLiteral ? named : containerVariables(words);
  const bearer = asText(entry.bearer_token_env_var);
  return {
    command: words.map(template),
    env: {
      ...Object.fromEntries(inherited.map((variable) => [variable, [{ variable }]])),
      ...mapped(entry.env ?? entry.environment, template),
    },
    url: template(asText(entry.url ?? entry.httpUrl) ?? ""),
    headers: {
      ...mapped(entry.headers ?? entry.http_headers, template),
      ...mapped(entry.env_http_headers, (variable) => [{ variable }]),
      ...(bearer && { Authorization: ["Bearer ", { variable: bearer }] }),
    },
  };
}

/** Of two entries with one name, the one nearer to the project is kept. A file that does not parse has none. */
export function mcpServersOf(agent: Agent, context: AgentContext, root: string, hasOwnHome: boolean): McpServer[] {
  const places = agent.mcpPlaces;
  if (!places) return [];
  const { host } = context;
  const belowRoot = ancestors(host, host.cwd).filter((it) => it.length > root.length);
  const folders = [root, ...belowRoot.toReversed()];
  const parse = (file: string): Table => places.format.parse(context.read(file) ?? "") ?? {};
  const users = (hasOwnHome ? [] : places.userFiles(context)).map((file) => ({ file, settings: parse(file) }));
  const projects = folders
    .flatMap((folder) => places.projectFiles.map((name) => joinPath(context, folder, name)))
    .filter((file) => !places.userFiles(context).includes(file))
    .map((file) => ({ file, settings: parse(file) }));
  const locals = users.flatMap(({ file, settings }) =>
    folders.flatMap((folder) => places.forFolder?.(settings, folder) ?? []).map((local) => ({ file, ...local })),
  );
  const switchedOff = locals.flatMap((local) => local.switchedOff);

  const servers = new Map<string, McpServer>();
  for (const source of [...users, ...projects, ...locals]) {
    const origin = { file: source.file, isProjects: projects.includes(source) };
    for (const [name, value] of Object.entries(asTable(source.settings[places.key]))) {
      const entry = asTable(value);
      if (entry.enabled === false || entry.disabled === true || switchedOff.includes(name)) servers.delete(name);
      else servers.set(name, { name, ...origin, ...settingsOf(entry, places) });
    }
  }
  return [...servers.values()];
}
