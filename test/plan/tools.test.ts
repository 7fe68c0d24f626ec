import { expect, it } from "vitest";
import { Secret } from "../../src/base/secret";
import { planFor } from "./support";

const db = { command: ["server"], allow: ["*"], secrets: { DB_TOKEN: { env: "SOURCE" } } };

it("gives the agent a helper and the capability, and withholds the server's secret", () => {
  const running = { tools: { socket: "/launch/socket", capability: new Secret("opens") } };
  const plan = planFor({ settings: { tools: { db } }, env: { SOURCE: "plain-looking" }, resources: { running } });
  expect(plan.agent.servers).toMatchObject([{ name: "db", args: ["/dist/mcp.cjs", "/launch/socket", "db"] }]);
  expect(plan.env.ENVGATE_CAPABILITY).toBe("opens");
  expect(plan.command.join()).not.toContain("opens");
  expect(plan.decision("SOURCE")).toMatchObject({ action: "drop", rule: "credential-declared" });
});

it("refuses a server with no command or no allowed tool", () => {
  expect(planFor({ settings: { tools: { db: {} } } }).refused).toEqual([
    "profile default: tools.db has no command.",
    "profile default: tools.db allows no tool.",
  ]);
});

it("says why an agent cannot be given the tools", () => {
  const plan = planFor({ settings: { tools: { db } }, command: ["gemini"] });
  expect(plan.agent.servers).toEqual([]);
  expect(plan.warnings.join()).toContain("--home persistent");
});

it("starts no browser and no server with secrets inside an agent", () => {
  const settings = { tools: { db, plain: { ...db, secrets: {} } }, browser: { enabled: true } };
  const plan = planFor({ settings, isInsideAgent: true });
  expect(plan.agent.servers.map(({ name }) => name)).toEqual(["plain"]);
  expect(plan.warnings).toEqual([expect.stringContaining("tools.db"), expect.stringContaining("no browser")]);
});
