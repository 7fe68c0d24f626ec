/** Patterns for the settings of an .npmrc that a separate home carries. */
export const NPM_KEYS = `(@[^:/]+:)?registry replace-registry-host (https?-)?proxy no-proxy strict-ssl ca cafile
  offline prefer-offline ignore-scripts ignore-dep-scripts ignore-pnpmfile allow-(git|remote|file|directory)
  before min-release-age minimum-release-age(-exclude)? trust-policy(-exclude)? block-exotic-subdeps
  (only|never|ignored)-built-dependencies strict-dep-builds enable-pre-post-scripts verify-store-integrity
  engine-strict strict-peer-(deps|dependencies) legacy-peer-deps auto-install-peers frozen-lockfile
  save-exact save-prefix package-lock lockfile-version omit-lockfile-registry-resolved install-strategy node-linker
  shamefully-hoist (public-)?hoist-pattern resolution-mode audit audit-level fund update-notifier access
  fetch-(retries|timeout)`;
