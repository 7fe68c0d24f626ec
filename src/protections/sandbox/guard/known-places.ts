// What the guard knows about the entries of a home. Every path is relative to the home. docs/guard.md explains the kinds.
import { posix } from "node:path";
import { AGENTS } from "../../../agents";

const words = (text: string): string[] => text.trim().split(/\s+/);

const under = (folder: string, names: string): string[] => words(names).map((name) => `${folder}/${name}`);

const BROWSERS = "google-chrome google-chrome-beta chromium BraveSoftware microsoft-edge vivaldi opera mozilla zen";

const AGENTS_FOLDERS = [
  ...AGENTS.flatMap(({ homes = {} }) => Object.values(homes).filter(Boolean)),
  ...words(".claude.json .claude.json.backup .gemini .aider .amp .augment .cline .codeium .continue .factory .kiro"),
  ...words(".openhands .pi .vibe .cursor-server .windsurf-server"),
  ...under(".config", "amp crush cursor github-copilot goose"),
  ...under(".local/share", "amp crush goose kiro-cli opencode"),
  ...under(".cache", "claude-cli-nodejs"),
];

/** Never shown: keyrings, browser profiles, mail, and records of what the user did elsewhere. */
const PRIVATE = [
  ...AGENTS_FOLDERS,
  ...words(".gnupg .password-store .pki .gnome2 .mozilla .thunderbird .librewolf .var .wine .azure .1password .Trash"),
  ...words(".Xauthority .ICEauthority .dbus .vnc .vscode-server .zsh_sessions .bash_sessions"),
  ...words(".npm/_logs .gradle/daemon .aws/sso .aws/cli .kube/cache .vim/undo .vim/swap .vim/backup"),
  ...under(".config", `${BROWSERS} 1Password op Bitwarden keepassxc gcloud Code Cursor VSCodium JetBrains Slack`),
  ...under(".config", "discord Signal evolution libreoffice dconf pulse"),
  ...under(".cache", `${BROWSERS} thumbnails evolution JetBrains tracker3 mesa_shader_cache`),
  ...under(".local/share", "keyrings kwalletd Trash atuin mcfly zoxide containers docker evolution flatpak Steam"),
  ...under(".local/share", "gvfs-metadata baloo klipper JetBrains TelegramDesktop"),
  ".local/state/nvim",
];

/** Repositories, and large folders that no build needs. They are left out, but a link or PATH can show a part. */
const UNRELATED = [
  ...words(".dotfiles .cfg .homesick go/src .vscode .vscode-oss .vscode-insiders .windsurf .eclipse .steam"),
  ...words(".icons .themes .minikube .vagrant.d .android/avd .ollama .lmstudio .zoom .dropbox .dropbox-dist"),
  ...under(".local/share", "chezmoi yadm icons themes Zed zed"),
  ...under(".cache", "nvim vscode-cpptools Microsoft Google spotify yay paru nix bazel mesa_shader_cache_db nvidia"),
];

/** Installed programs and downloaded packages. Only their top-level files with telling names are searched. */
const TOOLCHAINS = [
  ...words(
    ".nvm .fnm .volta .nodenv .bun .deno .node-gyp .pnpm-store .npm-global .npm-packages .yarn .pyenv .virtualenvs",
  ),
  ...words(
    ".pixi .rye .rbenv .rvm .gem .rustup .goenv .gvm .sdkman .jenv .jdks .konan .asdf .proto .linuxbrew .dotnet",
  ),
  ...words(".ghcup .stack .cabal .opam .elan .pub-cache .mix .hex .luarocks .nimble .choosenim .swiftly .tfenv .fzf"),
  ...words(".foundry .platformio .espressif .ccache .nix-profile .nix-defexpr .antigen .zinit .zprezto .zim .bash_it"),
  ...words("miniconda3 anaconda3 miniforge3 mambaforge micromamba flutter sdk perl5 R Android/Sdk go/bin go/pkg"),
  ...under(".npm", "_cacache _npx _prebuilds _libvips"),
  ...under(".cargo", "bin registry git"),
  ...under(".gradle", "caches wrapper jdks native nodejs"),
  ...under(".m2", "repository wrapper"),
  ...words(".ivy2/cache .ivy2/local .sbt/boot .sbt/launchers .nuget/packages .bundle/cache .conda/envs .conda/pkgs"),
  ...words(".composer/vendor .composer/cache .config/composer/vendor .config/nvm .config/yarn/global .conan2/p"),
  ...words(".terraform.d/plugin-cache .pulumi/bin .pulumi/plugins .docker/cli-plugins .krew/bin .krew/store"),
  ...under(".julia", "artifacts compiled environments juliaup packages registries"),
  ...under(".oh-my-zsh", "lib plugins themes tools"),
  ...under(".local", "lib lib64 libexec include go pipx aws-cli"),
  ...under(".local/share", "pnpm uv/python uv/tools pipx virtualenvs hatch pdm pypoetry mise fnm gem coursier mamba"),
  ...under(
    ".local/share",
    "claude cursor-agent NuGet/http-cache NuGet/v3-cache gh/extensions nvim/lazy nvim/mason fonts man",
  ),
  ...under(".local/state", "mise fnm_multishells nix pnpm"),
  ...under(".cache", "pip uv pypoetry/cache pypoetry/artifacts pypoetry/virtualenvs pipenv pdm pre-commit rattler"),
  ...under(
    ".cache",
    "node node-gyp yarn pnpm .bun deno typescript electron prisma ms-playwright Cypress puppeteer selenium",
  ),
  ...under(".cache", "go-build gopls golangci-lint ccache sccache bazelisk coursier composer zig Homebrew mise hermit"),
  ...words(".venvs .tmux/plugins .vim/plugged .vim/bundle .vim/pack .emacs.d/elpa .emacs.d/straight .zplug .zgenom"),
  ...words(".oh-my-zsh/custom/plugins .oh-my-zsh/custom/themes powerlevel10k google-cloud-sdk .terminfo .fonts"),
  ...words(".minikube/bin .gitlibs .nodebrew .phpenv .plenv .cpanm .sonar/cache .tox .wasmtime .dub/packages"),
  ...under(".local/share", "zinit zap nvim/site nvim/plugged helm/plugins bash-completion rustup gradle renv"),
  ...under(".cache", "JNA Tectonic helm antidote gitstatus R cabal ghcide hie-bios mix rebar3 pnpm-store clangd"),
  ...under(".cache", "virtualenv pip-tools pylint black jedi pyright-python staticcheck goimports turbo vcpkg"),
  ...under(".cache", "huggingface/hub huggingface/datasets torch fontconfig copilot opencode"),
];

/** The user's own settings and scripts. A file there that holds a secret is shown without it. */
const SETTINGS = [
  ...words("bin .bin .local/bin .bashrc.d .profile.d .zsh .zshrc.d .oh-my-zsh/custom .aws .bundle .docker .kube .ssh"),
  ...words(".emacs.d .doom.d .tmux .julia/config .config/nvim .config/tmux .config/emacs .config/doom"),
  ...words(".gradle/init.d .sbt .nuget .composer .cargo .m2 .gradle .vim"),
  ...under(
    ".config",
    "git gh glab-cli fish zsh bash shell nushell direnv mise pip uv pypoetry pnpm yarn go composer NuGet",
  ),
];

/** Their entries belong to different programs, so each is judged by itself. */
const SHARED = ["", ".config", ".cache", ".local", ".local/share", ".local/state"];

export type PlaceKind = "private" | "unrelated" | "toolchain" | "settings" | "shared";

const KINDS = new Map<string, PlaceKind>();
const HAS_KNOWN_ENTRIES = new Set(SHARED);
for (const [kind, paths] of [
  ["shared", SHARED],
  ["settings", SETTINGS],
  ["toolchain", TOOLCHAINS],
  ["unrelated", UNRELATED],
  ["private", PRIVATE],
] as const) {
  for (const path of paths) {
    KINDS.set(path, kind);
    for (let parent = posix.dirname(path); parent !== "."; parent = posix.dirname(parent))
      HAS_KNOWN_ENTRIES.add(parent);
  }
}

export const placeKind = (place: string): PlaceKind | undefined => KINDS.get(place);

export const hasKnownEntries = (place: string): boolean => HAS_KNOWN_ENTRIES.has(place);

const HISTORY =
  /(^|[._-])[rz]?history($|[._-])|^\.(histfile|lesshst|viminfo|z|xsession-errors)$|^recently-used|\.sw[op]$/i;

/** What the user typed or opened. A password there need not look like one. */
export const isHistory = (name: string): boolean =>
  HISTORY.test(name) && !/\.(z?sh|bash|fish|js|py|lua|vim)$/.test(name);

/** Browsers and the applications built on them keep cookies beside one of these. */
export const marksBrowserProfile = (name: string): boolean =>
  ["Local State", "Cookies", "cookies.sqlite", "logins.json"].includes(name);

/** In `~/.ssh` any file may be a key, whatever it holds, so only these are shown. */
export const isPublicSshFile = (name: string): boolean =>
  /^(config(\.d)?|conf\.d|known_hosts2?|allowed_signers|authorized_keys)$|\.pub$/.test(name);

/** The variables that move a known place, perhaps out of the home. */
export const MOVED_BY: Readonly<Record<string, string>> = {
  XDG_CONFIG_HOME: ".config",
  XDG_CACHE_HOME: ".cache",
  XDG_DATA_HOME: ".local/share",
  XDG_STATE_HOME: ".local/state",
  ZDOTDIR: ".zsh",
  CARGO_HOME: ".cargo",
  RUSTUP_HOME: ".rustup",
  GOPATH: "go",
  GOMODCACHE: "go/pkg",
  GOCACHE: ".cache/go-build",
  GOROOT: "sdk",
  JAVA_HOME: ".jdks",
  GRADLE_USER_HOME: ".gradle",
  ANDROID_HOME: "Android/Sdk",
  DOTNET_ROOT: ".dotnet",
  NVM_DIR: ".nvm",
  FNM_DIR: ".fnm",
  SDKMAN_DIR: ".sdkman",
  PRE_COMMIT_HOME: ".cache/pre-commit",
  VOLTA_HOME: ".volta",
  BUN_INSTALL: ".bun",
  PNPM_HOME: ".local/share/pnpm",
  npm_config_cache: ".npm",
  PLAYWRIGHT_BROWSERS_PATH: ".cache/ms-playwright",
  PYENV_ROOT: ".pyenv",
  CONDA_PREFIX: "miniconda3",
  UV_CACHE_DIR: ".cache/uv",
  PIP_CACHE_DIR: ".cache/pip",
  GEM_HOME: ".gem",
};
