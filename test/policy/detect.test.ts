import { generateKeyPairSync } from "node:crypto";
import { describe, expect, it } from "vitest";
import { classify, classifyAll, DETECTORS } from "../../src/policy/detect/classify";
import { fake } from "../support/world";

const base64 = (text) => Buffer.from(text).toString("base64");
const pem = (kind) => `-----BEGIN ${kind}-----\nmade\nup\n-----END ${kind}-----`;
const RANDOM = "aB3dE6gH9j".repeat(3);

const LOWER = "k3x9q7m2w5".repeat(4);
const HEX = "0a1b2c3d4e5f6789".repeat(4);
const UUID = "0b9d4e62-15fa-4c83-8d27-e3a6c1f05b74";

const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const der = (key, type) => base64(key.export({ type, format: "der" }));

const EXAMPLES = {
  "own-name": ["ENVGATE_GATE_TOKEN=x", "webcodex_agent_token=x", "AUTHORIZATION=x"],
  "admin-name": ["OPENAI_ADMIN_KEY=madeup", "XAI_ADMIN_API_KEY=madeup", "ADMIN_TOKEN=madeup", "X_ADMIN_SECRET=madeup"],
  "admin-value": [`X=${fake("sk-admin-")}`, `OPENAI_API_KEY=${fake("sk-ant-admin01-")}`],
  "credential-name": [
    "MYSQL_PWD=madeup1",
    "REDISCLI_AUTH=madeup2",
    "openai_api_key=madeup",
    "PGPASSWORD=postgres",
    "XDG_SESSION_COOKIE=madeup",
    "SSHPASS=madeup",
    "DB_PASSWORD=1234",
    "githubToken=madeup",
    "GITHUB_TOKEN_WORK=madeup",
    "SECRET_KEY_BASE=madeup",
    "API_KEY_2=madeup",
    `AWS_SECRET_ACCESS_KEY=/${RANDOM}/x`,
    `VAULT_SECRET_ID=${fake()}`,
    `SEED_PHRASE=${"made upon ".repeat(6).trim()}`,
    "LDAP_BINDPW=madeup",
    "ACCESS_CODE=madeup",
    `NPM_AUTH_IDENT=sam:${fake()}`,
    `PAGER_ROUTING_KEY=${fake()}`,
    "NEXT_PUBLIC_MAPS_API_KEY=madeup",
    `API_KEY_HEADER=${fake()}`,
    "GAME_RCONPW=madeup",
    "DB_PASSWORD_WITHIN_VPC=madeup",
    "API_KEYS_LIST=abc123,def456",
    `NODE_MACAROON=${fake()}`,
    "SHOP_COOKIE_LIST=a=made; b=up",
    `NOTIFY_TOKEN=https://example.com/${HEX}`,
    "DB_PASSWORD=$ecret1",
  ],
  "credential-known": [
    "DIRENV_DIFF=eJxkkk",
    "OPENCODE_CONFIG_CONTENT={}",
    "OP_SESSION_my=madeup",
    "BUNDLE_GEMS__EXAMPLE__COM=sam:madeup",
  ],
  "credential-private-key": [
    `SIGNING=${pem("PGP PRIVATE KEY BLOCK")}`,
    `X=${pem("OPENSSH PRIVATE KEY")}`,
    `CERT=${der(privateKey, "pkcs8")}`,
    `CERT=${der(privateKey, "pkcs1")}`,
    `JWK={"kty":"oct","k":"${RANDOM}"}`,
    `JWK=${JSON.stringify(privateKey.export({ format: "jwk" }))}`,
  ],
  "credential-url": [
    "DATABASE_URL=postgres://app:madeup@db.example.com/app",
    "X=redis://:madeup@h",
    "X=amqp://u:made/up@h/v",
    `REMOTE=https://${fake()}@example.com/a.git`,
    "DSN=app:madeup@tcp(db:3306)/app",
    "FLAGS=--index https://u:madeup@example.com/simple",
  ],
  "credential-token": [
    `X=${fake("ghp_", 36)}`,
    `LC_NAME=a ${fake("xoxb-")} b`,
    `X=AKIA${"A2".repeat(8)}`,
    `JENKINS_NODE_COOKIE=${fake("ghp_", 36)}`,
    `DEPLOY_TOKEN_MAIN_BRANCH=${fake("ghp_", 36)}`,
  ],
  "credential-webhook": [
    "SLACK_WEBHOOK=https://hooks.example.com/services/T0/B0/madeup",
    "X=https://example.com/api/T0B0madeup/webhook",
    "X=https://hooks.example.com/made/up/webhook",
    `X=https://example.com/webhook#${fake()}`,
  ],
  "credential-embedded": [
    'CONFIG={"db":{"password":"madeup"}}',
    "HEADERS=Authorization: Bearer madeup",
    "OTEL_EXPORTER_OTLP_HEADERS=a=b,api-key=madeup",
    "JAVA_OPTS=-Xmx1g -Ddb.password=madeup",
    "ARGS=--verbose --token madeup",
    "CONN=Server=h;User Id=u;Password=madeup;",
    "URL=https://example.com/a?x=1&access_token=madeup",
    'ACCOUNTS=[{"site_cookie": "id=1; session=madeup"}]',
    "CURL_ARGS=-u sam:madeup",
  ],
  "credential-encoded": [`BLOB=${base64(pem("RSA PRIVATE KEY"))}`, `BASIC=${base64("sam:madeup-password")}`],
  "credential-random": [
    `SERVICE=${RANDOM}`,
    `CHAT_API_HASH=${fake()}`,
    `EDITOR_SERIAL=SC-7${"QZX".repeat(6)}`,
    `ETH_RPC_URL=https://example.com:8545/v2/${fake()}`,
    `OTLP_HEADERS=a=b,x-vendor-team=${fake()}`,
    `PUSH_DEVICEKEY=${fake()}`,
    `SITE2_XSRF=${fake()}`,
    `ETH_NODE_ENDPOINT=https://example.com/v3/${fake()}`,
    `ETH_RPC_URL=https://ssh-gw.example.com/id=${fake()}`,
    `DRIVE_CRYPT=${RANDOM}%3D`,
    `NOTIFY_URL=https://example.com/${RANDOM.slice(8)}/`,
    `CHAT_APP=corp1,${RANDOM},@all`,
    `TRANSLATE_API_MAIN=${fake()}`,
    `X=${LOWER}`,
    `X=${LOWER.toUpperCase()}`,
    `X=${HEX.slice(16)}`,
    `X=acme_${HEX.slice(24)}`,
    `X=acme_live_${LOWER.slice(16)}`,
    `X=key-${UUID}`,
    `X=${UUID}:${HEX.slice(32)}`,
    `X=ak_${RANDOM.slice(20)}-${RANDOM.slice(20)}`,
    `X=${HEX.slice(32)}-eu12`,
    `VAULT_TOKEN_ID=${RANDOM}`,
  ],
  "handle-name": ["SSH_AUTH_SOCK=/tmp/agent", "GPG_AGENT_INFO=/tmp/g:1:1", "SUDO_ASKPASS=/bin/ask"],
  plain: [
    "PWD=/w",
    `X=${HEX}`,
    `X=sha256:${HEX}`,
    `X=shop-${HEX.slice(24)}`,
    `X=shop:${HEX.slice(24)}`,
    `X=build_${HEX.slice(32)}`,
    `X=shop-${UUID}`,
    `X=${LOWER}.example.com`,
    `X=age1${LOWER}`,
    "X=averylongsettingnamewithoutanybreaksinit2025",
    `S3_BUCKET=shop_${HEX.slice(32)}`,
    `VIDEO_TOKEN_ID=${UUID}`,
    `NPM_TOKEN=\${NODE_AUTH_TOKEN}`,
    `X=${HEX.slice(24)}...${HEX.slice(24)}`,
    "X=Qwen2.5-Coder-32B-Instruct-GPTQ-Int4",
    `CACHE_KEY=Linux-node-${HEX}`,
    "IMAGE_PULL_SECRET=regcred",
    "MYSQL_ONETIME_PASSWORD=1",
    "RATE_LIMIT_PER_TOKEN=100",
    "PASSWORD_RESET_SUBJECT=Reset your password",
    "ACCESS_TOKEN_LIFESPAN=15 minutes",
    "OAUTH_EMAIL_KEY=email",
    "GIT_AUTHOR_NAME=Sam",
    "TOKENIZERS_PARALLELISM=false",
    "MAX_THINKING_TOKENS=4096",
    "VALKEY_HOST=h",
    "DATABASE_URL=postgres://app@db.example.com/app",
    "REGISTRY=https://example.com:8080/@scope/name",
    `CERT=${pem("CERTIFICATE")}`,
    `SIGNING=${pem("PUBLIC KEY")}`,
    `BUILD=${fake("", 40)}`,
    "SESSION_ID=0b9d4e62-15fa-4c83-8d27-e3a6c1f05b74",
    "OUT=/nix/store/0c7wkzr9q1m2xv4y8h5n3b6dflgjsap1-glibc-2.40",
    "GH_TOKEN=",
    "BASH_FUNC_ml%%=() { echo hi\n}",
    "BASH_FUNC_x%%=() { curl --token $TOKEN\n}",
    "KUBECONFIG=/k",
    "AWS_PROFILE=dev",
    "DOCKER_HOST=ssh://me@h",
    "GOOGLE_APPLICATION_CREDENTIALS=/home/dev/sa.json",
    "DB_PASSWORD_FILE=/run/secrets/db",
    "ADMIN_EMAIL=a@example.com",
    "LS_COLORS=di=01;34:*.key=00;90:*passwd=0;38;5",
    "CI_COMMIT_MESSAGE=Fix token: handle expiry",
    "ROLE=arn:aws:secretsmanager:eu-west-1:1:secret:name",
    `OAUTH_CLIENT_ID=${RANDOM}`,
    `CERT=${der(publicKey, "spki")}`,
    `NEXT_PUBLIC_WIDGET_KEY=${RANDOM}`,
    `OPENAI_ORGANIZATION=org-${RANDOM}`,
    "AMQP_ROUTING_KEY=orders.created",
    "ETH_RPC_URL=https://example.com/v2/mainnet",
    "NGINX_PROXY_PASS=http://app:3000",
    "SSH_KEY=id_ed25519",
    `WM_INSTANCE_SIGNATURE=${fake()}`,
    `MESSAGING_SID=${RANDOM}`,
    "EOS_TOKEN=</s>",
    `ANTHROPIC_BASE_URL=https://example.com/${RANDOM}`,
    `TMPDIR=/var/folders/k2/${RANDOM}/T/`,
    `JWK=${JSON.stringify(publicKey.export({ format: "jwk" }))}`,
    `KNOWN_HOSTS=example.com ssh-ed25519 ${RANDOM}`,
    `SIGNING=${pem("CERTIFICATE").replace("made", RANDOM)}`,
    `SHEET_URL=https://example.com/d/${RANDOM}/edit?list=${RANDOM}`,
    `NODE_OPTIONS=--require /tmp/${RANDOM}`,
    `SSH_HOSTKEY=${fake()}`,
    "WEBHOOK_URL=https://example.com/api/github/webhook",
    "BACKUP_DISPLAY_PASSPHRASE=no",
    "LDAP_AUTH=simple",
    `PUSH_UIDS=${RANDOM}`,
    `TENANCY_OCID=${RANDOM}`,
    `PLANS=price_${RANDOM},price_${RANDOM}`,
    `LDFLAGS=-L/nix/store/${RANDOM},-x`,
    `NIX_CONFIG=trusted-public-keys = cache.example.com-1:${RANDOM}`,
    `CI_MERGE_REQUEST_DESCRIPTION=See https://example.com/${RANDOM}`,
    `OIDC_PROVIDER_URL=https://example.com/id/${fake()}`,
    "NODE_DOWNLOAD_URL=https://example.com/node-v20-x64-musl2",
    `GPGKEY=${fake("", 16)}`,
    `PARTITIONKEY=${fake()}`,
    `API_RELEASE=${fake("", 40)}`,
    "AUTH_LIST=ldap,local",
    "API_KEY_HEADER=X-API-Key",
    "REGISTRY_CREDENTIAL_PROVIDERS=cargo:libsecret",
    "npm_package_dependencies_jsonwebtoken=^9.0.0",
    "BUNDLE_MIRROR__RUBYGEMS__ORG=https://gems.example.com",
  ],
};

it("has examples for every rule", () => {
  expect(Object.keys(EXAMPLES)).toEqual([...DETECTORS.map(({ id }) => id), "plain"]);
});

describe.each(Object.entries(EXAMPLES))("%s", (rule, examples) => {
  it.each(examples.map((example) => example.split(/=(.*)/s, 2)))("%s (%#)", (name, value) => {
    expect(classify(name, value).rule).toBe(rule);
  });
});

describe("copies", () => {
  const classOf = (env, name) => classifyAll(new Map(Object.entries(env))).get(name).class;
  const secret = fake();

  it.each([
    ["whole", secret],
    ["inside a value", `run with ${secret} now`],
    ["in base64", base64(secret)],
  ])("finds one %s", (_, FOO) => expect(classOf({ FOO, GH_TOKEN: secret }, "FOO")).toBe("credential"));

  it("finds the password of a URL", () => {
    expect(classOf({ FOO: secret, DB: `postgres://u:${secret}@h/x` }, "FOO")).toBe("credential");
  });

  it("makes a copy as grave as its original", () => {
    expect(classOf({ OPENAI_API_KEY: secret, OPENAI_ADMIN_KEY: secret }, "OPENAI_API_KEY")).toBe("admin");
    expect(classOf({ FOO: secret, WEBCODEX_TOKEN: secret }, "FOO")).toBe("own");
  });

  it.each(["postgres", "true", "abc"])("does not spread %s", (value) => {
    expect(classOf({ PGUSER: value, PGPASSWORD: value }, "PGUSER")).toBe("plain");
  });
});

// A quadratic search would take minutes on these, and so run into the test's time limit.
it.each([
  "://a:",
  "a://",
  "a:",
  "eyJ",
  "eyJa-",
  "sk-",
  "-----BEGIN ",
  "key=",
  '"token":"',
  "-u ",
  "a",
  " ",
  "%4",
  "@",
  "//a/",
  '"kty""d" ',
])("gets through 256 KiB of %j", (piece) => {
  const value = `${piece.repeat(2 ** 18 / piece.length)}!`;
  const classes = classifyAll(
    new Map([
      ["X", `@ ${value}`],
      ["A_TOKEN", value],
      ["A_KEY_B", value],
      ["PR_BODY", value],
      ["Y", value],
    ]),
  );
  expect(classes.size).toBe(5);
});
