// Made-up environments of CI systems, after each one's documentation. No real service is involved.
import { randomBytes, randomUUID } from "node:crypto";
import { describe, expect, it } from "vitest";
import { fake, makeWorld } from "../support/world";

const mixed = (length) => `${"aB3dE6gH9j".repeat(2)}${randomBytes(length).toString("hex")}`.slice(0, length);
const BRANCH = `claude/fix-login-${mixed(24)}`;
const TITLE = "Add --token option to cli";
const MESSAGE = `${TITLE}\n\nUse password=hunter2 or postgres://app:example@db/app, with Authorization: Bearer abc123.`;
const COMMIT = fake("", 40);

const SYSTEMS = {
  "GitHub Actions": {
    GITHUB_SHA: COMMIT,
    GITHUB_HEAD_REF: BRANCH,
    GITHUB_REF: `refs/heads/${BRANCH}`,
    GITHUB_WORKFLOW_REF: `acme/shop/.github/workflows/ci.yml@refs/heads/${BRANCH}`,
    GITHUB_ACTION: `__${randomUUID()}`,
    RUNNER_TRACKING_ID: `github_${randomUUID()}`,
    ACTIONS_CACHE_URL: `https://cache.example.com/${mixed(50)}/`,
    INVOCATION_ID: fake(),
    MEMORY_PRESSURE_WRITE: Buffer.from("some 200000 2000000\0").toString("base64"),
    NODE_AUTH_TOKEN: "XXXXX-XXXXX-XXXXX-XXXXX",
    PR_TITLE: TITLE,
    COMMENT_BODY: MESSAGE,
  },
  GitLab: {
    CI_COMMIT_SHA: COMMIT,
    CI_RUNNER_SHORT_TOKEN: mixed(9),
    CI_COMMIT_TITLE: TITLE,
    ENVGATE_CI_PROMPT: `Review this change: ${TITLE}`,
    CI_COMMIT_MESSAGE: MESSAGE,
    CI_COMMIT_REF_NAME: BRANCH,
    CI_COMMIT_REF_SLUG: BRANCH.toLowerCase().replace("/", "-"),
    CI_MERGE_REQUEST_LABELS: "secret=rotation,bug",
    CI_MERGE_REQUEST_DESCRIPTION: MESSAGE,
    MYSQL_RANDOM_ROOT_PASSWORD: "yes",
    OIDC_URL_TOKEN: "https://id.example.com/token",
  },
  Jenkins: {
    gitlabTriggerPhrase: TITLE,
    GIT_COMMIT: COMMIT,
    JENKINS_NODE_COOKIE: randomUUID(),
    JENKINS_SERVER_COOKIE: fake("durable-", 64),
    HUDSON_COOKIE: randomUUID(),
    HUDSON_SERVER_COOKIE: fake("", 16),
    CHANGE_TITLE: TITLE,
    CHANGE_BRANCH: BRANCH,
    JOB_URL: `https://ci.example.com/job/shop/job/${BRANCH.slice(7)}/`,
    ghprbPullLongDescription: MESSAGE,
  },
  "Azure Pipelines": {
    BUILD_SOURCEVERSION: COMMIT,
    BUILD_SOURCEVERSIONMESSAGE: MESSAGE,
    BUILD_SOURCEBRANCH: `refs/heads/${BRANCH}`,
    SYSTEM_PULLREQUEST_SOURCEBRANCH: BRANCH,
    SYSTEM_ENABLEACCESSTOKEN: "SecretVariable",
    VSTS_SECRET_VARIABLES: '["system.accessToken"]',
    VSTS_PROCESS_LOOKUP_ID: `vsts_${randomUUID()}`,
    AZURE_HTTP_USER_AGENT: `VSTS_${randomUUID()}_build_6_0`,
    NPM_TOKEN: "$(NPM_TOKEN)",
  },
  Buildkite: {
    BUILDKITE_COMMIT: COMMIT,
    BUILDKITE_MESSAGE: MESSAGE,
    BUILDKITE_BRANCH: BRANCH,
    BUILDKITE_LABEL: ":key: check --password prompt",
    BUILDKITE_STEP_KEY: "rotate-secrets",
    BUILDKITE_COMMAND: "./deploy --token from-vault",
    BUILDKITE_REDACTED_VARS: "*_PASSWORD,*_SECRET,*_TOKEN,*_PRIVATE_KEY",
    BUILDKITE_JOB_ID: randomUUID(),
  },
  CircleCI: {
    CIRCLE_SHA1: COMMIT,
    CIRCLE_BRANCH: BRANCH,
    CIRCLE_TAG: `v1-${mixed(24)}`,
    CIRCLE_JOB: "test --token parsing",
    CIRCLE_WORKFLOW_ID: randomUUID(),
  },
  "a Kubernetes pod": {
    HOSTNAME: "shop-7d9c6b5f48-x2k4q",
    KUBERNETES_PORT: "tcp://10.96.0.1:443",
    TOKEN_BROKER_SERVICE_HOST: "10.96.4.7",
    TOKEN_BROKER_PORT_443_TCP_PROTO: "tcp",
    GATEWAY_SERVICE_PORT_AUTH: "8443",
    GPG_KEYS: `${fake("", 40)} ${fake("", 40)}`.toUpperCase(),
  },
};

const logOf = (variables) =>
  Object.entries(variables)
    .map(([name, value]) => `${name}=${value}\n`)
    .join("");

/** Runs the whole gate in a job whose agent has a key of its own, so that the log is searched for something. */
function gate(variables, log) {
  const world = makeWorld({ CI: "true", ANTHROPIC_API_KEY: fake("sk-ant-"), ...variables });
  world.agent("claude");
  const flags = ["--json", "--strict", "--ambient", "--agent", "claude", "--leaks", world.write("job.log", log)];
  const { status, stdout } = world.envgate(["doctor", ...flags]);
  const check = (id) => JSON.parse(stdout).checks.find((it) => it.id === id);
  return { status, stdout, ambient: check("leak.ambient"), artefacts: check("leak.artefacts") };
}

describe.each(Object.entries(SYSTEMS))("%s", (_, variables) => {
  it("passes a clean job that prints its environment", () => {
    const result = gate(variables, logOf(variables));
    expect(result).toMatchObject({ status: 0, ambient: { status: "pass" }, artefacts: { status: "pass" } });
  });

  it("fails a job that leaks, and blames only the token", () => {
    const leaking = { ...variables, DEPLOY_TOKEN: fake() };
    const { status, ambient, artefacts } = gate(leaking, logOf(leaking));
    expect(status).toBe(1);
    for (const { findings } of [ambient, artefacts])
      expect(findings.map((it) => it.variable)).toEqual(["DEPLOY_TOKEN"]);
  });
});

it("keeps the variables by which a runner finds a job's processes, and those that describe a terminal", () => {
  const kept = {
    JENKINS_NODE_COOKIE: randomUUID(),
    RUNNER_TRACKING_ID: `github_${randomUUID()}`,
    TERM_FEATURES: "T3LrMSc7UUw9Ts3BFGsSyHNoSxF",
    LC_TERMINAL: "iTerm2",
    HOMEBREW_CELLAR: "/opt/homebrew/Cellar",
  };
  const world = makeWorld({ ...kept, OTHER: "1" });
  world.config('[profiles.few]\ninherit = "allowlist"\n');
  const env = world.childEnv(["--profile", "few"]);
  expect(env).toMatchObject(kept);
  expect(env).not.toHaveProperty("OTHER");
});

describe("a secret in a contributor's text", () => {
  const key = fake();

  it.each([
    ["a vendor's token", fake("ghp_", 36)],
    ["an admin token", fake("sk-admin-")],
    ["a secret of this job", key],
  ])("is withheld and named, and passes the gate: %s", (_, secret) => {
    const variables = { ANTHROPIC_API_KEY: key, CI_COMMIT_TITLE: TITLE, CI_COMMIT_MESSAGE: `Try ${secret} here` };
    const env = makeWorld(variables).childEnv();
    expect(env.CI_COMMIT_TITLE).toBe(TITLE);
    expect(JSON.stringify(env)).not.toContain(secret);
    const { status, stdout, ambient } = gate(variables, "done\n");
    expect(status).toBe(0);
    expect(JSON.stringify(ambient)).toContain("CI_COMMIT_MESSAGE");
    expect(stdout).not.toContain(secret);
  });

  it("fails the search of a log only if it is this job's", () => {
    const pasted = fake("ghp_", 36);
    const variables = { ANTHROPIC_API_KEY: key, CI_COMMIT_MESSAGE: `Try ${pasted}` };
    expect(gate(variables, logOf({ message: variables.CI_COMMIT_MESSAGE })).artefacts.status).toBe("warn");
    expect(gate(variables, key).artefacts.status).toBe("fail");
  });
});

it("passes the gate with the .npmrc that setup-node writes", () => {
  const world = makeWorld({ NODE_AUTH_TOKEN: "XXXXX-XXXXX-XXXXX-XXXXX" });
  const env = { NPM_CONFIG_USERCONFIG: world.write("_temp/.npmrc", `//example.com/:_authToken=\${NODE_AUTH_TOKEN}\n`) };
  const { checks } = world.json(["doctor", "--json", "--strict", "--ambient"], { env });
  expect(checks.find(({ id }) => id === "leak.ambient").status).toBe("pass");
});
