import { expect } from "vitest";
import { itWith, SANDBOX } from "../support/extras";
import { makeWorld } from "../support/world";

itWith(SANDBOX, "nsenter")("git does not store the proxy's password under an allowlist alone", () => {
  const world = makeWorld();
  world.write(".gitconfig", "[credential]\nhelper = store --file=stored\n");
  const script = `for url in "$HTTPS_PROXY" https://me:word@git.example.test; do
    echo "url=$url" | git credential approve; done; cat stored`;
  const { stdout, stderr } = world.envgate(["run", "--guard", "--allow-host", "a.test", "--", "sh", "-ec", script]);
  expect(stdout, stderr).toBe("https://me:word@git.example.test\n");
});
