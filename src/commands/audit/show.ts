export function show(..._args: unknown[]): void {
  throw new Error("not built yet");
}
