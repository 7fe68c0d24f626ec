import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { serve } from "../support/broker";
import { openGate } from "../support/gate";
import { isAlive, ROOT } from "../support/world";

export const PLAYWRIGHT = path.join(ROOT, "node_modules/@playwright/mcp/cli.js");

export const textOf = (result) => result.content.map((part) => part.text ?? "").join("\n");

/** A local site. A page is its HTML, or a function of the request, the response and the request's body. */
export const site = (pages) =>
  serve(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const page = pages[request.url.split("?")[0]] ?? "";
    response.setHeader("content-type", "text/html");
    response.end(typeof page === "string" ? page : await page(request, response, body));
  });

/** The browser as an agent has it. Tools are named without `browser_`. */
export async function openBrowser(world, flags = [], options = {}) {
  const gate = await openGate(world, ["--browser", ...flags], "browser", options);
  const results = [];
  const call = async (tool, args = {}) => {
    const result = await gate.client.callTool({ name: `browser_${tool}`, arguments: args });
    results.push(result);
    return result;
  };
  const ok = async (tool, args = {}) => {
    const result = await call(tool, args);
    expect(result.isError, textOf(result)).toBeFalsy();
    return textOf(result);
  };
  /** The code with which the gate turns the call down. */
  const refusal = async (tool, args = {}) => (await call(tool, args))._meta?.["envgate/error"]?.code;
  /** Reads the page, and gives the refs of the elements with these names. */
  const refs = async (...names) => {
    const snapshot = await ok("snapshot");
    return names.map((name) => new RegExp(`"${name}".*?\\[ref=(\\w+)\\]`).exec(snapshot)?.[1] ?? expect.fail(snapshot));
  };
  return { ...gate, results, call, ok, refusal, refs };
}

/** Playwright's and Chromium's live processes, which all name a folder of the world in their command. */
export const browserProcesses = (world) =>
  fs
    .readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const command = fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
        const isOurs = command.includes(world.root) && /chrom|playwright\.json/.test(command) && isAlive(Number(pid));
        return isOurs ? [{ pid: Number(pid), command }] : [];
      } catch {
        return [];
      }
    });
