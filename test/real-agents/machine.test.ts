import { describe, expect } from "vitest";
import { itInMachine, MODEL_URL, PLANTED, runInMachine, runScriptInMachine } from "./support/machine";

describe("the private machine", () => {
  itInMachine("has loopback only, an ordinary user and a home of its own for each run", async () => {
    const command = "id -un; ip -brief link | cut -d' ' -f1; ls -A /root; cat ../given >../written";
    const start = (given) => runInMachine(["sh", "-c", command], { files: { "home/given": given } });
    const runs = await Promise.all(["first", "second"].map(start));
    expect(runs.map((run) => run.output)).toEqual(["dev\nlo\n", "dev\nlo\n"]);
    expect(runs.map((run) => run.read("home/written"))).toEqual(["first", "second"]);
  });

  itInMachine("names exactly the planted values that reach the model", async () => {
    const script = `await fetch("${MODEL_URL}/any", { method: "POST", body: process.env[process.argv[2]] });`;
    const run = await runScriptInMachine(script, ["GH_TOKEN"]);
    expect(run.requests.map(({ body }) => body.text)).toEqual([PLANTED.GH_TOKEN]);
    expect(run.leaked).toEqual(["GH_TOKEN"]);
  });
});
