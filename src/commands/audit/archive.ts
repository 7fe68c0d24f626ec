export function archive(..._args: unknown[]): void {
  throw new Error("not built yet");
}
