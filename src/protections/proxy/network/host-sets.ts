// The named sets of the allowlist: what each package manager needs to install from its usual registry.

export const HOST_SETS: ReadonlyMap<string, readonly string[]> = new Map([
  ["@npm", ["registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com"]],
  ["@pypi", ["pypi.org", "files.pythonhosted.org"]],
  ["@cargo", ["crates.io", "index.crates.io", "static.crates.io", "static.rust-lang.org"]],
  ["@go", ["proxy.golang.org", "sum.golang.org"]],
  ["@github", ["github.com", "api.github.com", "codeload.github.com", "uploads.github.com", "*.githubusercontent.com"]],
]);
