import { UserError } from "../../base/errors";
import type { Host } from "../../base/host";
import { count, listOf } from "../../base/text";
import { failed, passed, type Verdict, warned } from "../../report/check";
import { withProgress } from "../../report/progress";
import { MIB } from "../../system/files";
import type { HelperResult, HelperRunner } from "../../system/helper";
import { type DoctorContext, isIgnored } from "../context";
import { makeProbe, parseProbeOutput } from "./probe";
import { prepareTransport } from "./transport";
import { type WebcodexOptions, webcodexRoundtrip } from "./webcodex";

const TIMEOUT_SECONDS = 15;
const MAX_NAMES = 100;

/** The remote command's output may contain secrets, so it is matched against these and never printed. */
const CAUSES: readonly (readonly [pattern: RegExp, cause: string, remedy: string])[] = [
  [
    /host key verification failed|identification has changed/i,
    "the host's key is unknown or has changed",
    "Connect once by hand, and check the key.",
  ],
  [
    /password|passphrase|keyboard-interactive/i,
    "it asks for a password",
    "Set up a key or an agent: the doctor answers no prompt.",
  ],
  [/permission denied|unauthorized|forbidden/i, "access was denied", "Check the user, the key and its rights."],
  [/could not resolve|no such host/i, "the host's name is unknown", "Check its spelling, and your DNS."],
  [
    /connection.{0,80}(refused|timed out|closed|reset)|no route|unreachable|cannot connect/i,
    "there is no connection",
    "Check the address, and that the server is running.",
  ],
  [
    /no such container|is not running|pods? .{0,260} not found/i,
    "the container or pod is not running",
    "Check its name, and start it.",
  ],
  [/not a tty|unable to use a tty/i, "it wants a terminal", "Use -i without -t."],
  [/\bsh\b.{0,40}not found/i, "the remote machine has no sh", "Use a target that has a POSIX shell."],
];

const describeLatency = (milliseconds: number): string => `the marker came back in ${Math.round(milliseconds)} ms`;

async function waitFor(what: string, roundtrip: () => Promise<Verdict>): Promise<Verdict> {
  try {
    return await withProgress((seconds) => `waiting for ${what} (${seconds} s)`, roundtrip);
  } catch (error) {
    if (error instanceof UserError) return failed(error.message.replace(/\.$/, ""), error.remedy);
    throw error;
  }
}

function explainFailure({ failure, stdout, stderr }: HelperResult): Verdict {
  if (!failure)
    return failed("the marker did not come back", "The prefix must pass on its input: docker and kubectl need -i.");
  // envgate closes the pipe at the output limit, so a "broken pipe" on standard error is not the cause.
  if (failure.startsWith("printed more"))
    return failed(`the remote command ${failure}`, "Check what the remote shell's start-up files print.");
  const output = `${stderr.subarray(-4096)}\n${stdout.subarray(-256)}`;
  const [, cause, remedy = "Run the prefix by hand, followed by sh, to see its error."] =
    CAUSES.find(([pattern]) => pattern.test(output)) ?? [];
  return failed(`the remote command ${failure}${cause ? `: ${cause}` : ""}`, remedy);
}

function exposureVerdict(latency: string, exposed: string[], forwarded: string[]): Verdict {
  const findings = [
    ...exposed.slice(0, MAX_NAMES).map((variable) => ({ message: `the remote shell exposes ${variable}`, variable })),
    ...forwarded.map((variable) => ({
      message: `the prefix would send ${variable}; the doctor withheld it`,
      variable,
    })),
  ];
  if (findings.length === 0) return passed(latency);
  const names = [...new Set([...exposed, ...forwarded])];
  return warned(
    `${latency}, but the remote shell gets ${count(names.length, "credential")}: ${listOf(names, 3)}`,
    "Start agents there with envgate run, narrow any SendEnv, or accept one with --ignore NAME.",
    findings,
  );
}

/** Runs a marker through the user's own `ssh`, `docker exec` or the like. */
export function checkRemote(doctor: DoctorContext, prefix: string, run: HelperRunner): Promise<Verdict> {
  return waitFor("the remote shell", async () => {
    const { invocation, forwarded } = await prepareTransport(doctor.host, prefix, run);
    const probe = makeProbe();
    const start = performance.now();
    const result = await run(invocation, { input: probe.script, timeoutSeconds: TIMEOUT_SECONDS, maxBytes: MIB });
    const latency = describeLatency(performance.now() - start);
    const { hasMarker, credentials } = parseProbeOutput(probe.marker, result.stdout.toString());
    if (result.failure || !hasMarker) return explainFailure(result);
    if (!credentials) return warned(`${latency}, but its variables could not be listed`, "Put env on the remote PATH.");
    const isReported = (name: string): boolean => !isIgnored(doctor, name);
    return exposureVerdict(latency, credentials.filter(isReported), forwarded.filter(isReported));
  });
}

export function checkWebcodex(host: Host, options: WebcodexOptions): Promise<Verdict> {
  return waitFor("the WebCodex server", async () => passed(describeLatency(await webcodexRoundtrip(host, options))));
}
