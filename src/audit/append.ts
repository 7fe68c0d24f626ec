export function appendEvent(..._args: unknown[]): void {
  throw new Error("not built yet");
}
