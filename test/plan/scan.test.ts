import { expect, it } from "vitest";
import { planFor } from "./support";

const scanned = (scan = {}, more = {}) =>
  planFor({ settings: { mask: false, scan: { enabled: true, ...scan } }, ...more });

it("installs a hook that calls the launch's socket", () => {
  const plan = scanned({ timeout: 2 }, { resources: { running: { scan: { socket: "/launch/socket" } } } });
  expect(plan.agent.hook).toMatchObject({ timeoutSeconds: 12, failsClosed: false });
  expect(plan.command.join(" ")).toContain("/dist/hook.cjs /launch/socket 7");
  expect(plan.access).toMatchObject({ read: expect.arrayContaining(["/launch/socket"]), runsOutside: ["tirith"] });
});

it.each([
  [["claude", "--bare"], "--bare switches hooks off"],
  [["amp"], "amp has no hook"],
  [["ls"], "not an agent"],
])("warns of %j when failing open, and refuses it when failing closed", (command, cause) => {
  const open = scanned({}, { command });
  expect([open.agent.hook, open.refused, open.rating("scan").strength]).toEqual([undefined, [], "off"]);
  expect(open.warnings.join()).toContain(cause);
  expect(scanned({ fail_mode: "closed" }, { command }).refused).toEqual([expect.stringContaining(cause)]);
});
