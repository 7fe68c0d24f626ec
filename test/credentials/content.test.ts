import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { isAllSecret, redactFile, secretsInFile } from "../../src/credentials/content";
import { fileKind, nameSuggestsSecret } from "../../src/credentials/file-names";
import { WITHHELD } from "../../src/policy/detect/redact";
import { fake } from "../support/world";

const base64 = (text) => Buffer.from(text).toString("base64");
const RANDOM = "aB3dE6gH9j".repeat(3);
const HEX = "0a1b2c3d".repeat(5);
const TOKEN = fake("ghp_");
const keys = generateKeyPairSync("ec", { namedCurve: "P-256" });
const PEM = String(keys.privateKey.export({ type: "pkcs8", format: "pem" })).trim();
const PUBLIC = String(keys.publicKey.export({ type: "spki", format: "pem" })).trim();

/** Each secret is marked «so». The rest must stay as it is. */
const MIXED = [
  [".env", `PORT=3000\nDB_USER=postgres\nDB_PASSWORD=«postgres» # shared\nEMPTY_TOKEN=\nDB_HOST=db.h.test\n`],
  [".env", `DATABASE_URL="postgres://postgres:«postgres»@db.h.test:5432/postgres"\n# OLD_TOKEN=«hunter2»\n`],
  [".env.local", `export A_SECRET='«two words#1»'\nB_PASSWORD=«a#b»\nC_PASSWORD=«{x<1$»\nD_TOKEN=\${OTHER}\n`],
  [".env", `KEY="«${PEM}»"\nPUBLIC_KEY="${PUBLIC}"\nPORT=1\n`],
  [".env", `SIGNER=«${PEM}»\nPORT=1\n`],
  [".env", `API_KEY=«${HEX}»\n# was «${HEX}»\nDB=Server=db;User Id=sa1;Password=«sa1»;Database=sa1\n`],
  [".env", `SLACK=https://hooks.slack.com/«services/T01/B01/${RANDOM}»\nA_PASSWORD=\${A:-«hunter2»}\n`],
  [
    ".npmrc",
    `registry=https://r.test/\n//r.test:8443/npm/:_authToken=«${HEX}»\n//b.test/:_authToken=\${NPM_TOKEN}\nalways-auth=true\n`,
  ],
  [".npmrc", `; //r.test/:_authToken=«${HEX}»\nauth-type=legacy\n`],
  [".yarnrc", `registry "https://r.test"\n"//r.test/:_authToken" "«${HEX}»"\n`],
  [
    ".yarnrc.yml",
    `npmScopes:\n  a:\n    npmAuthToken: «${HEX}» # work\n    npmAuthIdent: "«me:pw»"\n    npmAlwaysAuth: true\n`,
  ],
  [
    ".bashrc",
    `# don't\nexport PATH="$HOME/bin:$PATH" A_TOKEN=«abc» B=1\nexport B_TOKEN=$(pass show b)\nC_TOKEN="$c"\nalias token='gh auth token'\n`,
  ],
  [
    ".zshrc",
    `alias db='mysql -u root -p«root» root'\ncurl -H "Authorization: Bearer «${RANDOM}»" x\n#export A_PASSWORD="«a\\"b»"\n`,
  ],
  [".config/fish/config.fish", `set -gx EDITOR vim\nset -gx API_KEY «abc»\nset -x B_TOKEN (pass show b)\n`],
  ["Documents/PowerShell/profile.ps1", `$env:API_KEY = "«abc»"\n$env:B_TOKEN='«def»'\n$env:EDITOR = "vim"\n`],
  [
    ".gitconfig",
    `[user]\n\tsigningkey = ${HEX}\n[credential]\n\thelper = store\n[github]\n\ttoken = «abc1»\n[url "https://«${TOKEN}»@h.test/"]\n\tinsteadOf = https://h.test/\n`,
  ],
  ["p/.git/config", `[remote "origin"]\n\turl = https://me:«p%40ss»@h.test/r.git\n`],
  [
    ".m2/settings.xml",
    `<settings><server><username>admin</username>\n<password>«admin»</password><passphrase>\${env.P}</passphrase></server>\n<!-- <password>«a&amp;b»</password> -->\n<password><![CDATA[«a<b»]]></password><password>«{${RANDOM}=}»</password></settings>`,
  ],
  [
    "NuGet.Config",
    `<configuration><add key="Username" value="me" />\n<add key="ClearTextPassword" value="«me»" /></configuration>`,
  ],
  [
    ".gradle/gradle.properties",
    `org.gradle.jvmargs=-Xmx2g\nrepoPassword=«a #b»\nsigning.keyId=24875D73\ngpr.key=«${HEX}»\n`,
  ],
  [
    ".config/pip/pip.conf",
    `[global]\nindex-url = https://me:«pw»@r.test/simple\nextra-index-url =\n  https://me:«pw2»@s.test/simple\n`,
  ],
  [".pypirc", `[pypi]\nusername = __token__\npassword = «${RANDOM}»\n`],
  [".config/gh/hosts.yml", `github.com:\n  user: me\n  oauth_token: «${TOKEN}»\n  git_protocol: ssh\n`],
  [".bundle/config", `---\nBUNDLE_PATH: "vendor"\nBUNDLE_GEMS__EXAMPLE__COM: "«me:pw»"\n`],
  [".my.cnf", `[client]\nuser=root\npassword="«root»"\n`],
  [
    ".aws/config",
    `[default]\nregion = eu-west-1\ncredential_process = vault exec x\naws_secret_access_key = «${RANDOM}»\n`,
  ],
  [".s3cfg", `[default]\naccess_key = «ABC123»\nsecret_key = «${RANDOM}»\ngpg_passphrase =\nuse_https = True\n`],
  [".sentryclirc", `[auth]\ntoken=«${HEX}»\n[defaults]\norg=acme\n`],
  [".fly/config.yml", `access_token: «FlyV1 fm2_${RANDOM},fm2_${RANDOM}»\nauto_update: true\n`],
  [".config/stripe/config.toml", `[default]\ndevice_name = 'pc'\ntest_mode_api_key = '«${RANDOM}»'\n`],
  [".config/netlify/config.json", `{"users":{"a":{"name":"Me","auth":{"token":"«${RANDOM}»"}}}}`],
  [".terraformrc", `credentials "app.terraform.io" {\n  token = "«${RANDOM}»"\n}\n`],
  ["prod.tfvars", `region = "eu"\ndb_password = "«eu»"\napi_token = <<EOT\n«abc»\nEOT\n`],
  [
    ".dbt/profiles.yml",
    `a:\n  pass: «1234»\n  password: "{{ env_var('P') }}"\n  # password: «old»\n  secret: |\n    «one\n    two»\n  port: 5432\n`,
  ],
  [
    ".codex/config.toml",
    `[p]\nenv_key = "OPENAI_API_KEY"\nargs = ["--api-key", "«abc»", "-v"]\nenv = { A_TOKEN = "«def»", B = "abc" }\n`,
  ],
  [
    ".mcp.json",
    `{\n// "token": "«old»",\n"headers":{"Authorization":"Bearer «abc»"},"env":{"A_KEY":"\${A}"},"key":"ctrl+k",\n"url":"postgres:\\/\\/u:«a\\u0026b»@h\\/u"}`,
  ],
  [
    ".kube/config",
    `users:\n- user:\n    token: «${HEX}»\n    exec:\n      env:\n      - name: A_SECRET\n        value: «abc»\n`,
  ],
  [".env", `URL=postgres://myapp_dev:«myapp_dev»@h.test/myapp_dev\nAPP_PASSWORD=«PASSWORD»\n`],
  [".curlrc", `silent\nuser = "«me:pw»"\n`],
  [".hex/hex.config", `{username,<<"me">>}.\n{api_key,<<"«${HEX}»">>}.\n`],
  [".lein/profiles.clj", `{:auth {:repository-auth {#"r" {:username "me" :password "«me»"}}}}\n`],
  [".gradle/init.gradle", `credentials {\n  username 'me'\n  password '«me»'\n}\n`],
  [
    ".config/doctl/config.yaml",
    `access-token: «${HEX}»\nauth-contexts:\n  work: «${fake("dop_v1_")}»\ncontext: default\n`,
  ],
  [
    ".config/configstore/firebase-tools.json",
    `{"tokens":{"expires_at":1700000000000,"refresh_token":"«1//${RANDOM}»","token_type":"Bearer"}}`,
  ],
  [".mc/config.json", `{"aliases":{"a":{"accessKey":"«minio»","secretKey":"«minio123»","api":"s3v4"}}}`],
  [".databrickscfg", `[DEFAULT]\nhost  = https://h.test\ntoken = «${HEX}»\nauth_type = pat\n`],
  [".condarc", `channels:\n  - https://conda.test/t/«ab-0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d0a1b»/main\n  - defaults\n`],
  [
    ".bunfig.toml",
    `[install.scopes]\n"@a" = { token = "«abc»", url = "https://r.test/" }\nb = { token = "$npm_token" }\n`,
  ],
  [".npmrc", `@a:registry=https://r.test/\n//r.test/api/v4/projects/1/~x/:_authToken=«abc»\n_authToken = "«def»"\n`],
  [".env", `A_TOKEN=«${HEX}»\nB_TOKEN=$A_TOKEN\nREDIS_URL=redis://:«redis»@h.test:6379\nA_PASSWORD=«$2b$10$abc»\n`],
  [".env", `GOOGLE_CREDENTIALS='«{\n  "private_key": ${JSON.stringify(PEM)}\n}»'\nPORT=1\n`],
  [
    ".bashrc",
    `export A_TOKEN=«ab"c d"'e'» # note\n[ -f x ] && declare -x B_SECRET="«one\ntwo»"\ncase $- in *i*) ;; esac\n`,
  ],
  [".msmtprc", `account a\nauth on\nuser me\npassword «me»\n`],
  [".unknown/state", `host: h.test\napi_key: «${HEX}»\n`],
  [".unknown/auth.json", `{"github-oauth":{"github.com":"«${HEX}»"}}`],
];

const SAVED = {
  "as it is": (text) => text,
  "with a BOM": (text) => `\uFEFF${text}`,
  "with CRLF": (text) => text.replaceAll("\n", "\r\n"),
  "without a last line break": (text) => text.trimEnd(),
};

describe.each(Object.entries(SAVED))("a file saved %s", (_, save) => {
  it.each(MIXED)("loses only its secrets: %s %#", (path, marked) => {
    const text = save(marked.replace(/[«»]/g, ""));
    const redacted = save(marked.replace(/«[^»]*»/g, WITHHELD));
    expect(redactFile(path, text, [])).toBe(redacted);
    expect(secretsInFile(path, text)).not.toEqual([]);
    expect(secretsInFile(path, redacted)).toEqual([]);
  });

  it.each([
    [
      ".netrc",
      "machine api.heroku.com\n  login me@h.test\n  password hunter2\nmachine b login u password pw\n",
      ["hunter2", "pw"],
    ],
    [".pgpass", "# comment\nh:5432:*:me:a\\:b\n", ["a:b"]],
    [".git-credentials", "https://me:hunter2@h.test\n", ["hunter2"]],
    [".aws/credentials", `[default]\naws_secret_access_key = ${RANDOM}\nregion = eu-west-1\n`, [RANDOM]],
    [".vault-token", "s.abc\n", ["s.abc"]],
    [".kaggle/kaggle.json", `{"username":"me","key":"${HEX}"}`, [HEX]],
    [".gem/credentials", `---\n:rubygems_api_key: ${HEX}\n`, [HEX]],
    [".cargo/credentials.toml", `[registry]\ntoken = "${HEX}"\n`, [HEX]],
    [".config/pypoetry/auth.toml", `[pypi-token]\npypi = "${HEX}"\n`, [HEX]],
    [".config/rclone/rclone.conf", `[a]\ntype = sftp\npass = ${RANDOM}\n`, [RANDOM]],
    ["api_key.txt", `${HEX}\n`, [HEX]],
    ["notes", `${TOKEN}\n`, [TOKEN]],
  ])("is all secret, and gives up its values: %s", (path, text, values) => {
    expect(secretsInFile(path, save(text)).map(({ value }) => value)).toEqual(values);
    expect([isAllSecret(path, save(text)), redactFile(path, save(text), [])]).toEqual([true, undefined]);
  });
});

it.each([
  [
    "a.py",
    `token = get_token()\npassword = args.password\nURL = "https://user:password@host"\nH = "${PEM.split("\n")[0]}"\n`,
  ],
  ["plugin.zsh", 'local key=up token=$1\npassword="$(read_it)"\n'],
  ["package.json", '{"dependencies":{"js-tokens":"^4.0.0","jsonwebtoken":"^9.0.0"},"key":"name"}'],
  ["en.json", '{"password":"Password","token":"Enter your token"}'],
  [".ssh/config", "Host a\n  IdentityFile ~/.ssh/id_rsa\n  PasswordAuthentication no\n"],
  [".ssh/id_rsa.pub", `ssh-ed25519 ${RANDOM} me@pc\n`],
  ["cert.pem", PUBLIC],
  ["HEAD", `${HEX}\n`],
])("finds nothing in %s", (path, text) => {
  expect([secretsInFile(path, text), isAllSecret(path, text), redactFile(path, text, [])]).toEqual([[], false, text]);
});

it("judges a path by its ending", () => {
  const kinds = (paths) => [...new Set(paths.split(" ").map(fileKind))];
  expect(
    kinds("/h/.ssh/id_ed25519 C:\\Users\\me\\.aws\\credentials .aws/sso/cache/a.json a/b.kdbx x/token .netrc.bak"),
  ).toEqual(["secret"]);
  expect(kinds(".env.local /h/.npmrc p/.git/modules/a/config AppData\\Roaming\\NuGet\\nuget.config")).toEqual([
    "settings",
  ]);
  expect(kinds(".ssh/id_rsa.pub .env.example src/token.ts config.json app/debug.keystore my.npmrc")).toEqual([
    undefined,
  ]);
});

it("picks the names worth reading", () => {
  const wanted = "a.pem id_rsa gha-creds-1.json my-service-account.json a.tfvars .npmrc .env secrets.yml".split(" ");
  const others = "token.ts credentials.py package.json README.md a.yaml keyboard.json Makefile id_rsa.pub a.fish".split(
    " ",
  );
  expect([...wanted, ...others].filter(nameSuggestsSecret)).toEqual(wanted);
});

it("knows a key and a service account by their content", () => {
  const account = JSON.stringify({ type: "service_account", private_key: PEM });
  expect([isAllSecret("deploy", PEM), isAllSecret("a.json", account), isAllSecret(".env", `A="\n${PEM}"`)]).toEqual([
    true,
    true,
    false,
  ]);
  expect(secretsInFile("a.json", account)).toEqual([{ name: "private_key", value: PEM }]);
});

it("names each secret, and keeps the keys that are asked for", () => {
  const text = `DATABASE_URL=postgres://u:${RANDOM}@h/d\nDB_PASSWORD=${RANDOM}\n`;
  expect(secretsInFile(".env", text)).toEqual(["DATABASE_URL", "DB_PASSWORD"].map((name) => ({ name, value: RANDOM })));
  expect(redactFile(".env", text, ["DATABASE_URL"])).toBe(
    `DATABASE_URL=postgres://u:${RANDOM}@h/d\nDB_PASSWORD=${WITHHELD}\n`,
  );
});

it.each([
  [
    ".docker/config.json",
    (value) => `{"auths":{"h.test":{"auth":"${value}"}},"credsStore":"desktop"}`,
    "me:pw",
    `${WITHHELD}:${WITHHELD}`,
  ],
  [".npmrc", (value) => `_auth=${value}\n`, "me:pw", `${WITHHELD}:${WITHHELD}`],
  [".npmrc", (value) => `//h.test/:_password="${value}"\n`, "pw", WITHHELD],
  [
    ".git/config",
    (value) => `[http]\n\textraheader = AUTHORIZATION: basic ${value}\n`,
    `x-access-token:${TOKEN}`,
    `${WITHHELD}:${WITHHELD}`,
  ],
  [
    ".kube/config",
    (value) => `certificate-authority-data: ${base64(PUBLIC)}\nclient-key-data: ${value}\n`,
    PEM,
    WITHHELD,
  ],
])("leaves base64 where %s needs it", (path, write, secret, standIn) => {
  expect(redactFile(path, write(base64(secret)), [])).toBe(write(base64(standIn)));
});

it("replaces copies in other spellings, keeps JSON valid, and refuses UTF-16", () => {
  const copied = redactFile(".env", "A_PASSWORD=p@ss/w0rd+1\n# p%40ss%2Fw0rd%2B1\n", []);
  expect(copied).toBe(`A_PASSWORD=${WITHHELD}\n# ${WITHHELD}\n`);
  expect(redactFile("mcp.json", '{"password":123456,"maxTokens":4096}', [])).toBe(
    `{"password":"${WITHHELD}","maxTokens":4096}`,
  );
  expect(redactFile(".env", Buffer.from("A_TOKEN=abc\n", "utf16le").toString(), [])).toBeUndefined();
});

const xml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const WRITERS = {
  ".env": (pairs) => pairs.map(([key, value]) => `${key}='${value}'\n`).join(""),
  ".bashrc": (pairs) => pairs.map(([key, value]) => `export ${key}="${value.replace(/["\\$`]/g, "\\$&")}"\n`).join(""),
  "mcp.json": (pairs) => JSON.stringify({ env: Object.fromEntries(pairs) }, undefined, 2),
  ".yarnrc.yml": (pairs) => pairs.map(([key, value]) => `${key}: ${JSON.stringify(value)} # note\n`).join(""),
  ".codex/config.toml": (pairs) => pairs.map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`).join(""),
  "gradle.properties": (pairs) => pairs.map(([key, value]) => `${key}=${value.replaceAll("\\", "\\\\")}\n`).join(""),
  ".m2/settings.xml": (pairs) => `<a>${pairs.map(([key, value]) => `<${key}>${xml(value)}</${key}>`).join("\n")}</a>`,
};

it.each(Object.entries(WRITERS))("replaces any password in %s, and changes nothing else", (path, write) => {
  const password = fc
    .string({ unit: fc.constantFrom(...'abXY019 "\\#;:=@/&<%+é$'), maxLength: 30 })
    .map((text) => `p${text}7`);
  const setting = fc.constantFrom("3000", "localhost", "two words", "https://h.test/a?b=c", "/usr/bin", "");
  const entry = fc.oneof(fc.tuple(fc.constant("PASSWORD"), password), fc.tuple(fc.constant("SETTING"), setting));
  const property = fc.property(
    fc.array(entry, { maxLength: 8 }),
    fc.constantFrom(...Object.values(SAVED)),
    (entries, save) => {
      const pairs = entries.map(([word, value], index) => [`APP${index}_${word}`, value]);
      const isSecret = ([key]: string[]) => key.endsWith("PASSWORD");
      const expected = pairs.map((pair) => (isSecret(pair) ? [pair[0], WITHHELD] : pair));
      const text = save(write(pairs));
      expect(redactFile(path, text, [])).toBe(save(write(expected)));
      expect(secretsInFile(path, text)).toEqual(
        expect.arrayContaining(pairs.filter(isSecret).map(([name, value]) => ({ name, value }))),
      );
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});

it("does not take a shell's pattern of stars and colons for a line of .pgpass", () => {
  expect(secretsInFile("bin/run", "case $a in\n  *:*:*:*:*:*:*:*:*:*:*:*)\n    exit ;;\nesac\n")).toEqual([]);
});
