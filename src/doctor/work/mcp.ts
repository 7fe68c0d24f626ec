import { type McpServer, mcpServersOf } from "../../agents/shared/mcp-servers";
import { getVariable, tilde } from "../../base/host";
import { exportVerb } from "../../base/platform-advice";
import { count, listOf } from "../../base/text";
import { secretsInFile } from "../../credentials/content";
import { hasOwnHome } from "../../policy/profile";
import { agentContext } from "../../protections/facts";
import { type Finding, passed, warned } from "../../report/check";
import type { DoctorContext, PlannedLaunch } from "../context";
import { runLine } from "../run-line";
import { boundSecretLines, gateLines, toolNameOf } from "./mcp-lines";
import {
  type CleanServer,
  fallbackSecrets,
  templatesOf,
  textOf,
  variablesOf,
  withoutSecrets,
  withValues,
} from "./mcp-secrets";
import { adviceOnPlan, decisionFor, isLost, isReadable } from "./shared";

interface Need {
  readonly server: CleanServer;
  readonly withheld: readonly string[];
  readonly isRedacted: boolean;
}

/** The gate expands nothing, so a variable that is no secret is written out, and so is the fallback of an unset one. */
const withPlainValues = (launch: PlannedLaunch, server: McpServer): McpServer =>
  withValues(server, ({ variable, fallback = "" }) => {
    const value = getVariable(launch.facts.host, variable);
    if (value === undefined) return fallback;
    return decisionFor(launch, variable)?.class === "plain" ? value : undefined;
  });

function needOf(launch: PlannedLaunch, server: McpServer): Need[] {
  const { profile, read } = launch.facts;
  const templates = templatesOf(server);
  const withheld = [...new Set(templates.flatMap(variablesOf))].filter((name) => isLost(launch, name));
  const secrets = secretsInFile(server.file, read(server.file) ?? "").filter(({ value }) =>
    templates.some((template) => textOf(template).includes(value)),
  );
  const isCopy = server.isProjects ? !isReadable(launch, server.file) : profile.traits.isGuarded;
  const isRedacted = isCopy && secrets.some(({ name = "" }) => !profile.pass.includes(name));
  if (withheld.length === 0 && !isRedacted) return [];
  const values = [...secrets.map(({ value }) => value), ...fallbackSecrets(server)];
  return [{ server: withoutSecrets(withPlainValues(launch, server), values), withheld, isRedacted }];
}

function findingOf({ facts }: PlannedLaunch, { server: { name, file }, withheld, isRedacted }: Need): Finding {
  const needs = [...withheld, ...(isRedacted ? ["a token that the guard takes out of that file"] : [])];
  return { message: `${tilde(facts.host, file)}: ${name} needs ${listOf(needs)}`, file, variable: withheld[0] };
}

function linesFor(launch: PlannedLaunch, { server, withheld }: Need): string[] | undefined {
  if (server.command.length === 0) return boundSecretLines(launch, server, withheld);
  const { host, profile, recognition } = launch.facts;
  const through = recognition?.agent.mcp?.through;
  const canGate = through !== undefined && (through !== "home" || hasOwnHome(profile));
  const lines = canGate ? gateLines(launch, server) : undefined;
  const toExport =
    server.moved.length > 0
      ? [`# First ${exportVerb(host)} ${listOf(server.moved)}, with what the entry has there.`]
      : [];
  return lines && [...toExport, ...lines, `# Then remove ${toolNameOf(server.name)} from the agent's own settings.`];
}

function remedyFor(launch: PlannedLaunch, doctor: DoctorContext, needs: readonly Need[]): string {
  const { host, places } = launch.facts;
  const lines = needs.flatMap((need) => linesFor(launch, need) ?? []);
  const rest = needs.filter((need) => !linesFor(launch, need));
  const moved = rest.flatMap(({ server, isRedacted }) => (isRedacted ? server.moved : []));
  const pass = [...rest.flatMap(({ withheld }) => withheld), ...moved];
  const toMove = moved.length > 0 ? `Have the entry take its token from ${listOf(moved)}, and pass that` : undefined;
  const run = runLine(doctor, { pass });
  if (lines.length === 0) return `${toMove ?? "To hand the variable to the agent, and so to its server"}:\n${run}`;
  const file = tilde(host, doctor.options.config ?? places.configFile);
  const forRest = rest.length > 0 ? [`# ${toMove ?? "The other servers need the variable itself"}:`, `# ${run}`] : [];
  return [`To keep the secret from the agent, add this to ${file}:`, ...lines, ...forRest].join("\n");
}

export const mcp = adviceOnPlan("work.mcp", (launch, doctor) => {
  const { facts, plan } = launch;
  if (!facts.recognition) return undefined;
  const { agent } = facts.recognition;
  const servers = mcpServersOf(agent, agentContext(facts), facts.root, hasOwnHome(facts.profile));
  if (servers.length === 0) return undefined;
  const needs = servers
    .filter(({ name }) => !plan.agent.servers.some((gated) => gated.name === toolNameOf(name)))
    .flatMap((server) => needOf(launch, server));
  if (needs.length === 0) return passed(`no MCP server of ${agent.id} names a withheld secret`);
  const verdict = warned(
    `${count(needs.length, "MCP server")} of ${agent.id} would start without a secret`,
    remedyFor(launch, doctor, needs),
    needs.map((need) => findingOf(launch, need)),
  );
  return { ...verdict, lacks: needs.some((it) => it.isRedacted) ? [] : needs.flatMap((it) => it.withheld) };
});
