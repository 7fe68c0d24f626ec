export function verify(..._args: unknown[]): void {
  throw new Error("not built yet");
}
