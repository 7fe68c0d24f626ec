// Where programs keep a user's credentials. `*` stands for any part of one name, and `?` for a space.

export type FileKind = "secret" | "settings";

/** `config` and `data` are the folders that a platform gives to programs, such as ~/.config and ~/.local/share. */
export type Base = "home" | "config" | "data";

const list = (names: string): string[] => names.trim().split(/\s+/);

export const SHELL_FILES = list(`.bashrc .bash_profile .bash_login .bash_aliases .bashrc.local .bashrc.d/* .profile
  .zshrc .zshenv .zprofile .zlogin .zshrc.local .zshenv.local .kshrc .mkshrc .cshrc .tcshrc .xprofile .exports .extra
  .aliases .localrc .secrets .envrc .oh-my-zsh/custom/*.zsh Documents/PowerShell/*profile.ps1
  Documents/WindowsPowerShell/*profile.ps1`);

export const AGENT_SIGN_INS = list(`.claude/.credentials.json .codex/auth.json .codex/.credentials.json
  .gemini/oauth_creds.json .gemini/mcp-oauth-tokens.json .qwen/oauth_creds.json .aider/oauth-keys.env`);

const HOME_SECRETS = list(`.git-credentials .gitcookies .luarocks/upload_config.lua
  .netrc _netrc .authinfo .pgpass .mylogin.cnf .vault-token .smbcredentials
  .aws/credentials .aws/sso/cache/* .aws/cli/cache/* .aws/login/cache/* .passwd-s3fs
  .azure/msal_token_cache.json .azure/msal_token_cache.bin .azure/accessTokens.json
  .azure/service_principal_entries.json .azure/service_principal_entries.bin .azd/auth/msal/*
  .gsutil/credstore2 .oci/*_key.pem .oci/sessions/*/token .kube/cache/oidc-login/* .dockercfg .docker/key.pem
  .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings-security.xml .composer/auth.json
  .sbt/.credentials .ivy2/.credentials .lein/credentials.clj .pub-cache/credentials.json .pause .conan2/credentials.json
  .subversion/auth/svn.simple/* .gnupg/private-keys-v1.d/* .gnupg/secring.gpg
  .terraform.d/credentials.tfrc.json .pulumi/credentials.json .vault_pass .vault_pass.txt .vault-password
  .huggingface/token .cache/huggingface/token .cache/huggingface/stored_tokens .kaggle/kaggle.json .kaggle/access_token
  .databricks/token-cache.json .supabase/access-token .cloudflared/cert.pem .cloudflared/*-*.json .now/auth.json
  .wrangler/config/default.toml .clasprc.json .mcp-auth/*/*_tokens.json .sfdx/key.json .rclone.conf .ollama/id_ed25519`);

const HOME_SETTINGS =
  list(`.env .npmrc .yarnrc .yarnrc.yml .bunfig.toml .gitconfig .gitconfig.local .hgrc .curlrc .wgetrc
  .pypirc .pip/pip.conf .condarc .Renviron .m2/settings.xml .gradle/gradle.properties .gradle/init.gradle
  .lein/profiles.clj .bundle/config .gemrc .cargo/config .cargo/config.toml .hex/hex.config .cabal/config
  .nuget/NuGet/NuGet.Config .microsoft/usersecrets/*/secrets.json .composer/config.json .jfrog/jfrog-cli.conf*
  .docker/config.json .kube/config .kube/*.yaml .kube/*.yml .talos/config .terraformrc .tofurc .ansible.cfg
  .aws/config .s3cfg .boto .mc/config.json .oci/config .aliyun/config.json .bluemix/config.json .databrickscfg
  .my.cnf .pg_service.conf .dbt/profiles.yml .snowsql/config .snowflake/config.toml .snowflake/connections.toml
  .cassandra/cqlshrc .clickhouse-client/config.xml .influxdbv2/configs .odbc.ini .streamlit/secrets.toml
  .fly/config.yml .netlify/config.json .railway/config.json .render/cli.yaml .expo/state.json .doppler/.doppler.yaml
  .serverlessrc .sentryclirc .circleci/cli.yml .travis/config.yml .dogrc .wakatime.cfg .twilio-cli/config.json
  .ngrok2/ngrok.yml .modal.toml .comet.config .python-gitlab.cfg .transifexrc .msmtprc .mbsyncrc .config/hub
  .emacs .spacemacs .tmux.conf
  .claude.json .claude/settings.json .claude/settings.local.json .codex/config.toml .codex/.env .gemini/settings.json
  .gemini/.env .qwen/settings.json .qwen/.env .aider.conf.yml .copilot/config.json .copilot/mcp-config.json
  .cursor/mcp.json .continue/config.json .continue/config.yaml .codeium/windsurf/mcp_config.json`);

const CONFIG_SECRETS = list(`git/credentials gcloud/application_default_credentials.json gcloud/credentials.db
  gcloud/access_tokens.db gcloud/legacy_credentials/*/* containers/auth.json helm/registry/config.json
  pypoetry/auth.toml composer/auth.json dart/pub-credentials.json dart/pub-tokens.json coursier/credentials.properties
  rclone/rclone.conf sops/age/keys.txt kaggle/kaggle.json postgresql/pgpass.conf github-copilot/hosts.json
  github-copilot/apps.json goose/secrets.yaml cursor/auth.json .wrangler/config/default.toml neonctl/credentials.json
  planetscale/access-token io.datasette.llm/keys.json`);

const CONFIG_SETTINGS =
  list(`git/config gh/hosts.yml GitHub?CLI/hosts.yml glab-cli/config.yml tea/config.yml pip/pip.conf
  pip/pip.ini uv/uv.toml pdm/config.toml pypoetry/config.toml pnpm/rc go/env NuGet/NuGet.Config nix/nix.conf
  helm/repositories.yaml argocd/config doctl/config.yaml hcloud/cli.toml scw/config.yaml openstack/clouds.yaml
  netlify/config.json netlify/Config/config.json stripe/config.toml ngrok/ngrok.yml turso/settings.json
  configstore/firebase-tools.json configstore/snyk.json wandb/settings fish/config.fish fish/conf.d/*.fish
  nushell/env.nu powershell/*profile.ps1 environment.d/*.conf mise/config.toml opencode/opencode.json
  opencode/opencode.jsonc goose/config.yaml Claude/claude_desktop_config.json Code/User/mcp.json
  Code/User/settings.json zed/settings.json`);

const DATA_SECRETS = list(`com.vercel.cli/auth.json opencode/auth.json opencode/mcp-auth.json gem/credentials
  uv/credentials/credentials.toml python_keyring/keyring_pass.cfg keyrings/*.keyring kwalletd/*.kwl amp/secrets.json`);

export const LOCATIONS: Record<Base, Record<FileKind, readonly string[]>> = {
  home: { secret: [...HOME_SECRETS, ...AGENT_SIGN_INS], settings: [...HOME_SETTINGS, ...SHELL_FILES] },
  config: { secret: CONFIG_SECRETS, settings: CONFIG_SETTINGS },
  data: { secret: DATA_SECRETS, settings: [] },
};

/** Names that mean the same in any folder. */
export const ANYWHERE: Record<FileKind, readonly string[]> = {
  secret: list(`token .token *.kdbx *.kdb *.p12 *.pfx *.jks *.jceks *.keystore *.keytab *.ppk *.keychain *.keychain-db
    master.key credentials/*.key gha-creds-*.json application_default_credentials.json kaggle.json rclone.conf
    .htpasswd .ssh/identity`),
  settings: list(`.git/config .git/config.worktree gradle.properties local.properties key.properties keystore.properties
    sentry.properties pip.conf pip.ini bunfig.toml NuGet.Config kubeconfig kubeconfig.y*ml *.kubeconfig *.tfvars
    *.tfvars.json *.tfstate terraform.rc .mcp.json mcp.json opencode.json opencode.jsonc local.settings.json
    mise.local.toml .mise.local.toml`),
};

/** Variables that name a file, or a list of them. */
export const FILE_VARIABLES = list(`KUBECONFIG AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE AWS_WEB_IDENTITY_TOKEN_FILE
  GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE AZURE_FEDERATED_TOKEN_FILE
  AZURE_CLIENT_CERTIFICATE_PATH NPM_CONFIG_USERCONFIG npm_config_userconfig NPM_CONFIG_GLOBALCONFIG NETRC PGPASSFILE
  PGSERVICEFILE PIP_CONFIG_FILE UV_CONFIG_FILE CONDARC GIT_CONFIG_GLOBAL REGISTRY_AUTH_FILE TF_CLI_CONFIG_FILE
  RCLONE_CONFIG S3CMD_CONFIG BOTO_CONFIG HF_TOKEN_PATH SOPS_AGE_KEY_FILE ANSIBLE_VAULT_PASSWORD_FILE
  DATABRICKS_CONFIG_FILE OCI_CLI_CONFIG_FILE HELM_REGISTRY_CONFIG BUNDLE_USER_CONFIG SENTRY_PROPERTIES OPENCODE_CONFIG`);

/** Variables that move a folder, and how the locations in that folder start. */
export const FOLDER_VARIABLES: Readonly<Record<string, string>> = {
  AZURE_CONFIG_DIR: ".azure/",
  BUNDLE_USER_HOME: ".bundle/",
  CARGO_HOME: ".cargo/",
  CLAUDE_CONFIG_DIR: ".claude/",
  CLOUDSDK_CONFIG: "gcloud/",
  CODEX_HOME: ".codex/",
  COMPOSER_HOME: ".composer/",
  DBT_PROFILES_DIR: ".dbt/",
  DOCKER_CONFIG: ".docker/",
  FLY_CONFIG_DIR: ".fly/",
  GH_CONFIG_DIR: "gh/",
  GLAB_CONFIG_DIR: "glab-cli/",
  GNUPGHOME: ".gnupg/",
  GRADLE_USER_HOME: ".gradle/",
  HEX_HOME: ".hex/",
  HF_HOME: ".cache/huggingface/",
  KAGGLE_CONFIG_DIR: ".kaggle/",
  POETRY_CONFIG_DIR: "pypoetry/",
  PULUMI_HOME: ".pulumi/",
  XDG_CACHE_HOME: ".cache/",
};
