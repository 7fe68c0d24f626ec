// A missing folder is hidden, in case a credential appears in it. The launch may still need something below it.
import fs from "node:fs";
import { expect } from "vitest";
import { itWith, SANDBOX } from "../support/extras";
import { makeWorld } from "../support/world";

const it = itWith(SANDBOX);

const SIGN_INS = {
  claude: ".claude/.credentials.json",
  codex: ".codex/auth.json",
  gemini: ".gemini/oauth_creds.json",
  qwen: ".qwen/oauth_creds.json",
  opencode: ".local/share/opencode/auth.json",
};

function user(agent) {
  const world = makeWorld();
  world.script(agent, 'for last; do :; done; exec sh -c "$last"');
  const inside = (script) => world.envgate(["run", "-q", "--guard", "--no-mask", "--", agent, script]);
  return { ...world, inside };
}

for (const [agent, file] of Object.entries(SIGN_INS)) {
  it(`saves ${agent}'s first login in a home that has none of its folders`, () => {
    const world = user(agent);
    const { stdout, stderr } = world.inside(`echo '{"a":1}' >~/${file} && echo ran`);
    expect(stdout, stderr).toBe("ran\n");
    expect(world.read(file)).toBe('{"a":1}\n');
    expect(world.inside(`cat ~/${file}`).stdout).toBe('{"a":1}\n');
  });
}

for (const existing of [".local", ".local/share"]) {
  it(`starts OpenCode where ~/${existing} is empty`, () => {
    const world = user("opencode");
    fs.mkdirSync(`${world.home}/${existing}`, { recursive: true });
    const { stdout, stderr } = world.inside(`echo '{}' >~/${SIGN_INS.opencode} && echo ran`);
    expect(stdout, stderr).toBe("ran\n");
    expect(world.read(SIGN_INS.opencode)).toBe("{}\n");
  });
}

it("starts OpenCode where the user hides the folder above its sign-in", () => {
  const world = user("opencode");
  world.write(".local/share/notes", "private");
  world.config('[profiles.default.sandbox]\nhide = ["~/.local/share"]');
  const { stdout, stderr } = world.inside("cat ~/.local/share/notes; echo ran");
  expect(stdout, stderr).toBe("ran\n");
});
