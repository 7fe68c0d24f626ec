import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { AGENT_IDS } from "../../src/agents";
import { buildProgram } from "../../src/commands/program";
import { SHELLS } from "../../src/report/completions/shells";
import { completionTable } from "../../src/report/completions/table";
import { itWith } from "../support/extras";
import { SHELL_DRIVERS } from "../support/shells";
import { BIN, fake, makeWorld } from "../support/world";

function furnishedWorld() {
  const world = makeWorld({ ZZ_ONE: "1", ZZ_TWO: "2", "ZZ_$(>ran)": "3" });
  world.script("envgate", `exec '${process.execPath}' '${BIN}' "$@"`);
  for (const name of ["tool", "zz-command"]) world.script(name, "");
  world.config("[profiles.zz-user]");
  world.write("project/notes.txt", "");
  world.write(
    "project/envgate.toml",
    `[profiles.zz-project]\ninit_script = "touch ran"\nsecrets.ZY_KEY = { command = ["touch", "ran"] }`,
  );
  return world;
}

const PROFILES = ["zz-project", "zz-user"];
const including = (...words) => expect.arrayContaining(words);

const OFFERS = {
  "envgate ": including("run", "explain", "doctor", "profile", "completion"),
  "envgate __names": [],
  "envgate doctor ": including("--strict"),
  "envgate expl": ["explain"],
  "envgate help expl": ["explain"],
  "envgate profile ": including("list", "show", "trust"),
  "envgate completion ": SHELLS.map((it) => it.name).sort(),
  "envgate run -": including("-p", "--profile", "--quiet"),
  "envgate run --": including("--profile", "--no-project"),
  "envgate run -q --agent-k": ["--agent-key"],
  "envgate run --agent ": [...AGENT_IDS].sort(),
  "envgate doctor --format sa": ["sarif"],
  "envgate doctor --format=sa": ["--format=sarif"],
  "envgate run -p zz": PROFILES,
  "envgate run --set A=b:c --profile zz": PROFILES,
  "envgate profile show --json zz": PROFILES,
  "envgate profile show zz-user zz": [],
  "envgate explain --profile=default ZZ_ONE ZZ_": ["ZZ_ONE", "ZZ_TWO"],
  "envgate run --pass ZY_": ["ZY_KEY"],
  "envgate run --drop ZZ_ONE,ZZ_T": ["ZZ_ONE,ZZ_TWO"],
  "envgate run --drop ZZ_ONE,": including("ZZ_ONE,ZZ_TWO"),
  "envgate doctor --ignore ZZ_O": ["ZZ_ONE"],
  "envgate run --grant gi": ["github"],
  "envgate allow gi": ["github"],
  "envgate run --config not": ["notes.txt"],
  "envgate doctor --leaks a b not": ["notes.txt"],
  "envgate doctor --leaks a --stri": ["--strict"],
  "envgate run zz-c": ["zz-command"],
  "envgate explain -- zz-c": ["zz-command"],
  "envgate doctor --leaks a -- tool --fr": ["--from-tool"],
  "envgate run --set A=b -p default tool --fr": ["--from-tool"],
  "envgate run -- zz-command not": ["notes.txt"],
};

const TRAPS = [
  "$(touch ran)",
  "$(touch ran)/",
  "`touch ran`/",
  "(touch ran)/",
  '"$(touch ran)/"',
  "a[$(touch ran)]/",
].flatMap((trap) => [
  `envgate ${trap} `,
  `envgate run -p ${trap}`,
  `envgate run --pass ${trap},`,
  `envgate run --config ${trap}`,
  `envgate run --${trap}=`,
  `envgate run -- ${trap}`,
  `envgate run -- ${trap} `,
  `envgate run -- tool ${trap} `,
]);

describe.each(SHELL_DRIVERS)("$name", ({ name, program, complete }) => {
  async function offers(world, lines, script = world.envgate(["completion", name]).stdout) {
    const answers = await complete(world, world.write("script", script), lines);
    return Object.fromEntries(answers.map((words, index) => [lines[index], [...new Set(words)].sort()]));
  }

  itWith(program)("completes commands, flags, values and files, and hands over", async () => {
    expect(await offers(furnishedWorld(), Object.keys(OFFERS))).toEqual(OFFERS);
  });

  itWith(program)("runs nothing that was typed, named in the environment or written in a project", async () => {
    const world = furnishedWorld();
    const lines = [...TRAPS, "envgate explain ZZ_", "envgate run -p "];
    expect(Object.keys(await offers(world, lines))).toEqual(lines);
    expect(fs.existsSync(path.join(world.project, "ran"))).toBe(false);
  });

  itWith(program)("learns a new command from its definition", async () => {
    const extended = buildProgram();
    const later = extended.command("zz-later").description("it's \u2019 $(touch ran) \\");
    later.command("reset").argument("<profile>").option("--hook <id>", "a: 'b'");
    const script = SHELLS.find((it) => it.name === name).script(completionTable(extended));
    const expected = {
      "envgate zz-l": ["zz-later"],
      "envgate zz-later reset zz": PROFILES,
      "envgate zz-later reset --ho": ["--hook"],
      "envgate zz-later reset --hook gem": ["gemini"],
    };
    expect(await offers(furnishedWorld(), Object.keys(expected), script)).toEqual(expected);
  });
});

it("refuses a shell that it does not know", () => {
  const result = makeWorld().envgate(["completion", "tcsh"]);
  expect(result).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("powershell") });
});

describe("__names", () => {
  it("prints only names that need no quoting and are no credential's value", () => {
    const token = fake("ghp_", 36);
    const world = makeWorld({ GH_TOKEN: token, [token]: "1", "A;B": "1", "A\nB": "1", "-x": "1" });
    expect(world.envgate(["__names", "variables"]).stdout).toBe("GH_TOKEN\nHOME\nPATH\nTMPDIR\n");
  });

  it.each(["profiles", "variables"])("prints no %s on a bad configuration", (kind) => {
    const world = makeWorld();
    world.config("[profiles");
    expect(world.envgate(["__names", kind])).toMatchObject({ status: 0, stdout: "", stderr: "" });
  });
});
