// Where programs keep a user's credentials. `*` stands for any part of one name, and `?` for a space.

export type FileKind = "secret" | "settings";

/** `app` is any of the folders that a platform gives to programs: ~/.config, ~/Library/Application Support, AppData. */
export type Base = "home" | "app";

export const LOCATIONS: Record<Base, Record<FileKind, string>> = {
  home: {
    secret: `.git-credentials .netrc _netrc .pgpass .vault-token .aws/credentials .aws/sso/cache/* .aws/cli/cache/*
      .cargo/credentials .cargo/credentials.toml .gem/credentials .azure/msal_token_cache.* .azure/accessTokens.json
      .terraform.d/credentials.tfrc.json .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json`,
    settings: `.npmrc .yarnrc .yarnrc.yml .bashrc .bash_profile .profile .zshrc .zshenv .zprofile .gitconfig .pypirc
      .m2/settings.xml .gradle/gradle.properties .pip/pip.conf .docker/config.json .kube/config .bundle/config .my.cnf
      .aws/config .nuget/NuGet/NuGet.Config .claude.json .claude/settings.json .codex/config.toml .gemini/settings.json`,
  },
  app: {
    secret: `git/credentials gcloud/application_default_credentials.json gcloud/credentials.db gcloud/access_tokens.db`,
    settings: `gh/hosts.yml git/config pip/pip.conf fish/config.fish`,
  },
};
