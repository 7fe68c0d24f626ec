import { isOn } from "../../base/host";
import type { AgentContext } from "../agent";
import { bedrockHosts, vertexHosts } from "../shared/provider-hosts";
import { variable } from "../shared/user-files";

export function cloudHosts(context: AgentContext): string[] {
  if (isOn(variable(context, "CLAUDE_CODE_USE_VERTEX"))) return vertexHosts(variable(context, "CLOUD_ML_REGION"));
  return isOn(variable(context, "CLAUDE_CODE_USE_BEDROCK")) ? bedrockHosts(variable(context, "AWS_REGION")) : [];
}
