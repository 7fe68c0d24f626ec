// What part a file or a folder plays in a project, as far as its name tells.
import { baseName, normalPath } from "./file-names";

const oneOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;

const PACKAGE_FOLDERS = oneOf(String.raw`node_modules bower_components jspm_packages site-packages dist-packages
  __pypackages__ Pods Carthage elm-stuff lua_modules \.pnpm-store \.pub-cache \.eggs pkg/mod \.cargo/registry
  \.m2/repository \.nuget/packages \.yarn/(?:cache|unplugged|releases|sdks) \.terraform/(?:modules|providers)
  \.build/checkouts renv/library`).replaceAll("/", String.raw`[\\/]`);

/** A project's own folder can have one of these names too. */
const VENDOR_FOLDERS = oneOf(String.raw`vendor deps third[_-]?party \.?venv \.tox \.nox`);

const PACKAGES = new RegExp(String.raw`[\\/]${PACKAGE_FOLDERS}$`);
const IN_DEPENDENCIES = new RegExp(String.raw`(?:^|[\\/])(?:${PACKAGE_FOLDERS}|${VENDOR_FOLDERS})(?:[\\/]|$)`);
const VENDORING_MANIFEST = /^(composer\.json|go\.mod|Gemfile|Cargo\.toml|mix\.exs)$/;

/** Whether a file or folder is other people's code. Give its path from the project's root, which may itself lie in such a folder. */
export const isInDependencies = (path: string): boolean => IN_DEPENDENCIES.test(path);

/** Whether a package manager fills this folder. `siblings` are the entries beside it. */
export const holdsPackages = (folder: string, siblings: readonly { name: string }[]): boolean =>
  PACKAGES.test(folder) ||
  (/[\\/](vendor|deps)$/.test(folder) && siblings.some(({ name }) => VENDORING_MANIFEST.test(name)));

const OUTPUT_FOLDER = new RegExp(
  `^${oneOf(String.raw`${VENDOR_FOLDERS} \.?_?(?:build|dist|out|output|target|site) obj debug release deriveddata
    (?:cmake-build|build|dist|bazel)-.+ .+\.egg-info \.?logs? (?:.*[._-])?caches? coverage htmlcov \.nyc_output
    test-results playwright-report storybook-static generated __generated__ \.next \.nuxt \.svelte-kit \.astro \.angular
    \.docusaurus \.turbo \.vite \.gradle \.cxx \.dart_tool \.stack-work \.serverless \.aws-sam cdk\.out \.pio zig-out
    esm cjs umd packs staticfiles \.vs \.metals \.bloop \.ipynb_checkpoints`)}$`,
  "i",
);

/** Whether programs usually write logs, build output or a cache in a folder of this name. */
export const isOutputFolder = (name: string): boolean => OUTPUT_FOLDER.test(name);

const ending = (words: string): RegExp => new RegExp(String.raw`\.${oneOf(words)}$`);

const OUTPUT_FILE =
  /[._-]log(\.[\d-]+|\.txt)?$|^log\.txt$|\.(out|err|pid|aof|map|lock|tsbuildinfo|min\.js|bundle\.js)$|(cache|[._]history(\.md)?)$|[.-]lock\.(json|yaml)$/;

const RUNTIME_FILE = /(^|\/)(storage\/framework|tmp\/(pids|sessions|storage))\//;

/** An environment, a build or a database server writes in the folder that has one of these. */
export const OUTPUT_MARKS = [
  "CACHEDIR.TAG",
  "pyvenv.cfg",
  "conda-meta",
  "CMakeCache.txt",
  "PG_VERSION",
  "ibdata1",
  "WiredTiger",
];

/** People also keep their own work in a folder named `site`. A generated one has a front page. */
export const lacksOutput = (name: string, has: (entry: string) => boolean): boolean =>
  /^site$/i.test(name) && !has("index.html");

/** Ignored code is compiled or bundled if no tracked file lies in such a folder. */
export const mayHoldCompiledCode = (name: string): boolean => /^(lib|es|js|public|static|assets|www)$/.test(name);

const BINARY = ending(`png jpe?g gif webp avif heic ico bmp tiff? svg psd mp[34] m4a mov mkv avi webm wav flac ogg pdf
  woff2? [ot]tf zip t?gz bz2 xz zst 7z rar tar [jw]ar whl apk iso dmg exe dll so dylib [ao] class pyc wasm sqlite3? db
  parquet arrow np[yz] h5 pkl pth? onnx safetensors gguf docx xlsx pptx`);

const CODE = ending(`[cm]?[jt]sx? vue svelte astro pyi? ipynb rb erb rake go rs java kts? scala groovy gradle swift mm?
  [ch](?:pp|xx)? cc hh ino cs fs vb razor cshtml php p[lm] lua r jl exs? erl hs ml clj[sc]? dart zig nim sol vim el
  (?:ba|z|k)?sh fish ps1 bat cmd sql tf bicep nix proto graphql s?css less html? snap feature patch diff`);
const BUILD_SCRIPT = /^(makefile|dockerfile|containerfile|jenkinsfile|justfile|rakefile|gemfile|package\.json)$/;
const DOCUMENT = /(^|\/)((readme|changelog|contributing)\b[^/]*$|docs?\/.*\.(mdx?|rst|adoc)$|\.github\/workflows\/)/;
const TEST_NAME = /[._-](test|spec)\.\w+$/;
const SAMPLE =
  /(^|\/)(tests?|specs?|__\w+__|e2e|fixtures?|test-?data|examples?|samples?)\/.*\.|[._-](example|sample|template|dist)(\.\w+)?$|(^|\/)((openapi|swagger)\b[^/]*$|(locales?|i18n)\/)/;

/** Test suites, examples and translations, where what looks like a secret is made up. Takes the path from the root. */
export const isSample = (path: string): boolean => SAMPLE.test(normalPath(path));

/** Whole names, since `config_parser.py` and `SettingsPage.tsx` are ordinary code. */
const SETTINGS_AS_CODE = new RegExp(
  String.raw`(^|/)\.?${oneOf(String.raw`wp-config localsettings (?:\w+[_.-])?secrets (?:api[_-]?)?keys creds credentials
    (?:set-?)?env (?:local|dev|prod|production|private)[_.-](?:settings|config|env) settings/(?:local|dev|prod|production)
    (?:settings|config|configuration)(?:[_.-](?:local|dev|prod|production|private|secret|inc))? [\w.-]+\.(?:local|secret)`)}\.\w+$`,
);

/** `work` is what the user writes and an agent must be able to edit: code, tests, examples and the manual. */
export type FileRole = "output" | "binary" | "work" | "other";

/** Takes the path from the project's root. */
export function roleOf(path: string): FileRole {
  const normal = normalPath(path);
  const name = baseName(normal);
  if (OUTPUT_FILE.test(name) || RUNTIME_FILE.test(normal)) return "output";
  if (BINARY.test(name)) return "binary";
  if (SAMPLE.test(normal) || TEST_NAME.test(name) || DOCUMENT.test(normal)) return "work";
  return (CODE.test(name) && !SETTINGS_AS_CODE.test(normal)) || BUILD_SCRIPT.test(name) ? "work" : "other";
}

/** A file in such a folder counts as secret if it cannot be searched. */
export const isInSecretsFolder = (path: string): boolean =>
  /[\\/][._]?(secrets?|credentials?|creds|keys)[\\/][^\\/]+$/i.test(path);
