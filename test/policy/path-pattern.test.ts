import { expect, it } from "vitest";
import { pathMatcher } from "../../src/base/path-pattern";

const matching = (pattern, paths, dot = true) => paths.filter(pathMatcher(pattern, { dot }));

it.each([
  ["*.sh", ["a.sh", ".a.sh", "\na.sh"], ["a/b.sh", "a.shx"]],
  ["?[0-9].sh", ["a1.sh"], ["ab.sh", "1.sh"]],
  ["[!a]*.sh", ["b.sh", "!.sh"], ["a.sh"]],
  ["**/*secret*.{json,yml}", ["secret.yml", "a/.b/my-secrets.json", "a\nb/secret.yml"], ["secret/a.json"]],
  ["Copy (1)*", ["Copy (1).pem"], ["Copy 1.pem"]],
  ["Copy \\(1\\)*", ["Copy (1).pem"], ["Copy 1.pem"]],
  ["[ab]+*", ["a+"], ["aa"]],
  ["a|b*", ["a|bc"], ["a", "bc"]],
  ['"a"*', ['"a"b'], ["ab"]],
  ["!a*", ["!ab"], ["b"]],
])("reads %j as a shell does", (pattern, matched, others) => {
  expect(matching(pattern, [...others, ...matched])).toEqual(matched);
});

it("lets a wildcard match a leading dot only if asked", () => {
  expect(matching("*.sh", [".a.sh", "a.sh"], false)).toEqual(["a.sh"]);
});

it.each(["*a*a*a*b", "*a*/*a*/*a*b", `${"{a,a*}".repeat(9)}b`, `${"**/a/".repeat(9)}b`])("refuses %s", (pattern) => {
  expect(pathMatcher(pattern, { dot: true })).toBeUndefined();
});

it.each(["*a*a*b", "([a]+)+b", "+(a|aa)b"])("is quick with %s on the longest name", (pattern) => {
  const start = performance.now();
  expect(matching(pattern, ["a".repeat(255)])).toEqual([]);
  expect(performance.now() - start).toBeLessThan(5000);
});
