import type { Agent, AgentContext, PlannedFile, Upstream, Wiring } from "../policy/agent";
import { isOn } from "../policy/host";
import {
  answersHere,
  dig,
  dotenvSearch,
  dotenvValue,
  jsonFile,
  parseJson,
  userFile,
  variable,
  within,
} from "./context";

const SIGN_IN = ["GEMINI_API_KEY", "GOOGLE_API_KEY"];

const ownFile = (context: AgentContext, name: string): string =>
  userFile(context, "GEMINI_CLI_HOME", "", ".gemini", name);

function upstreams(context: AgentContext): Upstream[] | string {
  if (isOn(variable(context, "GOOGLE_GENAI_USE_VERTEXAI"))) return "the broker has no recipe for Vertex AI";
  const name = "GOOGLE_GEMINI_BASE_URL";
  const baseUrl =
    variable(context, name) ??
    dotenvValue(context, ownFile(context, ".env"), name) ??
    "https://generativelanguage.googleapis.com";
  return SIGN_IN.map((key) => ({ variable: key, api: "gemini", baseUrl, mount: "" }));
}

function homeFiles(context: AgentContext, home: string, { gets }: Wiring): PlannedFile[] {
  const user = parseJson(context.read(ownFile(context, "settings.json")));
  const answers = answersHere(context, parseJson(context.read(ownFile(context, "trustedFolders.json"))));
  return [
    jsonFile(within(context, home, ".gemini", "trustedFolders.json"), Object.fromEntries(answers)),
    jsonFile(within(context, home, ".gemini", "settings.json"), {
      security: {
        auth: { selectedType: gets("GEMINI_API_KEY") ? "gemini-api-key" : undefined },
        folderTrust: dig(user, "security", "folderTrust"),
      },
      privacy: user.privacy,
      general: { enableAutoUpdate: false },
    }),
  ];
}

export const gemini: Agent = {
  id: "gemini",
  commands: ["gemini"],
  packages: ["@google/gemini-cli"],
  marker: "GEMINI_CLI",
  settings: ["GEMINI_*", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_GENAI_*", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"],
  projectSettings: [".gemini/settings.json"],
  signIn: () => SIGN_IN,
  reloads: (context) => ({
    yielding: { files: dotenvSearch(context, ".gemini", userFile(context, "GEMINI_CLI_HOME", "")), filler: "" },
  }),
  homes: { GEMINI_CLI_HOME: "" },
  upstreams,
  setUp: (context, wiring) => ({
    env: wiring.keys[0] && { GOOGLE_GEMINI_BASE_URL: wiring.keys[0].url },
    files: wiring.home ? homeFiles(context, wiring.home, wiring) : [],
  }),
};
