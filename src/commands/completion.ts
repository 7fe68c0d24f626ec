import type { Command } from "commander";

export function completion(_shell: string, _program: Command): void {
  throw new Error("not built yet");
}

export async function names(_kind: string): Promise<void> {
  throw new Error("not built yet");
}
