/** The variable with which the agent's MCP helper proves to the gate that it belongs to this launch. */
export const CAPABILITY = "ENVGATE_CAPABILITY";
