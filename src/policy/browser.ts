export const BROWSER_TOOLS: readonly string[] = [];
