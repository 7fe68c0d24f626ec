// Made-up subscriptions, saved as each agent saves a real one.
import { fake } from "../../support/world";
import { CODEX_CONFIG } from "./recipes";

const FAR_FUTURE = Date.UTC(2099, 0);

function jwt(claims: object) {
  const parts = [{ alg: "RS256" }, { exp: FAR_FUTURE / 1000, ...claims }];
  return [...parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")), fake()].join(".");
}

function claude() {
  const token = fake("sk-ant-oat01-", 80);
  const claudeAiOauth = {
    accessToken: token,
    refreshToken: fake("sk-ant-ort01-", 80),
    expiresAt: FAR_FUTURE,
    scopes: ["user:inference", "user:profile"],
    subscriptionType: "max",
  };
  return {
    token,
    file: ".claude/.credentials.json",
    url: "api.anthropic.com/v1/messages",
    env: { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined },
    files: { "home/.claude/.credentials.json": JSON.stringify({ claudeAiOauth }) },
  };
}

function codex(plan = "plus") {
  const account = { chatgpt_plan_type: plan, chatgpt_account_id: "account", chatgpt_user_id: "user" };
  const claims = { email: "dev@example.com", "https://api.openai.com/auth": account };
  const token = jwt(claims);
  const tokens = { id_token: jwt(claims), access_token: token, refresh_token: fake("rt_", 60), account_id: "account" };
  return {
    token,
    file: ".codex/auth.json",
    url: "chatgpt.com/backend-api/codex/responses",
    // The recipe's OPENAI_API_KEY stays, and must not take the subscription's place.
    env: {},
    files: {
      "home/.codex/auth.json": JSON.stringify({ auth_mode: "chatgpt", tokens, last_refresh: new Date().toISOString() }),
      "home/.codex/config.toml": CODEX_CONFIG.replace(/^model_provider.*\n/gm, ""),
    },
  };
}

export const SUBSCRIPTIONS = { claude, "claude-acp": claude, codex };
