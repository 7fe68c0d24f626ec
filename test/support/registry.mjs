import os from "node:os";
import path from "node:path";

const REGISTRY_SETTING = /^(npm_config_(registry|userconfig)|NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i;

/** What npm needs to reach its registry from an otherwise empty environment. */
export const registryEnv = () => ({
  npm_config_userconfig: path.join(os.homedir(), ".npmrc"),
  npm_config_update_notifier: "false",
  npm_config_audit: "false",
  npm_config_fund: "false",
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => REGISTRY_SETTING.test(name))),
});
