import { once } from "node:events";
import http from "node:http";
import { expect, onTestFinished, vi } from "vitest";

/** A server on a free loopback port that records what it is asked. */
export async function serve(handle = (_request, response) => response.end("ok"), create = http.createServer) {
  const requests = [];
  const server = create((request, response) => {
    requests.push(request);
    handle(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, requests, port: server.address().port, url: `http://127.0.0.1:${server.address().port}` };
}

/** Starts a stand-in agent that reports what it was given and then waits, so that a test can act as that agent. */
export async function liveAgent(world, name, flags, options = {}) {
  const report =
    "console.log(JSON.stringify({ args: process.argv.slice(2), env: process.env })); process.stdin.resume()";
  world.write(`${world.bin}/${name}`, `#!${process.execPath}\n${report}`, 0o755);
  const launch = world.start(["run", ...flags, "--", name], options);
  await vi.waitFor(() => expect(launch.output.stdout, launch.output.stderr).toMatch(/\n/), 20_000);
  const end = () => {
    launch.child.stdin.end();
    return launch.done;
  };
  return { ...JSON.parse(launch.output.stdout), ...launch, end };
}
