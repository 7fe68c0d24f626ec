// Runs the user's own signer, as their git would. The command chooses neither the program, the key nor an argument.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { asText, strictJson, valueAt } from "../../../../base/data";
import { errorCode, UserError } from "../../../../base/errors";
import { expandPath } from "../../../../base/host";
import { MIB, tryReadBytes } from "../../../../system/files";
import type { GitSetting } from "../../../../system/git";
import { helperEnv } from "../../../../system/helper-env";
import { findProgram } from "../../../../system/program";
import type { LaunchContext } from "../../../launch-context";
import { lastOf } from "../grant";
import type { SignReply } from "./messages";

const LARGEST_REQUEST = 4 * MIB;
/** Long enough to find a security key and touch it. */
const TIMEOUT_SECONDS = 120;

const USUAL_PROGRAMS: Readonly<Record<string, string>> = { openpgp: "gpg", x509: "gpgsm", ssh: "ssh-keygen" };

/** gpg signs anything, and its signature would be as good on a mail or a release. So the text must be git's. */
const COMMIT = /^tree [\da-f]{40,64}\n(parent [\da-f]{40,64}\n)*author .*\ncommitter .*\n/;
const TAG = /^object [\da-f]{40,64}\ntype \w+\ntag .*\ntagger .*\n/;

const failure = (cause: string): SignReply => ({ exitCode: 1, stdout: "", stderr: `envgate: ${cause}\n` });

export class Signer {
  readonly #format: string;
  /** One at a time, since each may prompt. */
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly settings: readonly GitSetting[],
    private readonly launch: LaunchContext,
  ) {
    this.#format = lastOf(settings, "gpg.format")?.value ?? "openpgp";
  }

  /** A program runs outside, so a setting in a file that a confined agent can write does not name it. */
  #command(...keys: string[]): string | undefined {
    const isUsers = ({ file }: GitSetting): boolean => !this.launch.facts.confinement?.canChange(file);
    return this.settings.findLast((it) => keys.includes(it.key) && isUsers(it))?.value;
  }

  async #run(argv: readonly string[], input?: Buffer): Promise<SignReply> {
    const { facts, supervisor } = this.launch;
    const [word = ""] = argv;
    const program = findProgram(word.startsWith("~") ? expandPath(facts.host, word, "/") : word, {
      ...facts.host,
      cwd: "/",
    });
    if (!program || facts.confinement?.canChange(program)) return failure(`your signer, ${word}, was not found.`);
    const invocation = { program, argv, env: helperEnv(facts.host, "permissive"), cwd: "/" };
    const result = await supervisor.runHelper(invocation, { timeoutSeconds: TIMEOUT_SECONDS, input });
    if (result.exitCode === undefined) return failure(`${word} ${result.failure}.`);
    return { exitCode: result.exitCode, stdout: result.stdout.toString("base64"), stderr: result.stderr.toString() };
  }

  #signer(): string {
    const keys = [`gpg.${this.#format}.program`, ...(this.#format === "openpgp" ? ["gpg.program"] : [])];
    return this.#command(...keys) ?? USUAL_PROGRAMS[this.#format] ?? "gpg";
  }

  async #sshKey(): Promise<string | undefined> {
    const command = this.#command("gpg.ssh.defaultkeycommand");
    const key = lastOf(this.settings, "user.signingkey")?.value;
    if (key || !command) return key;
    const { stdout } = await this.#run(["/bin/sh", "-c", command]);
    return Buffer.from(stdout, "base64").toString().split("\n")[0];
  }

  async #signWithSsh(payload: Buffer, folder: string): Promise<SignReply> {
    const { host, repository = host.cwd } = this.launch.facts;
    const key = await this.#sshKey();
    if (!key) return failure("git has no signing key. Set user.signingkey.");
    const literal = /^(?:key::|(?=ssh-\S+ ))(.+)/s.exec(key)?.[1];
    const [keyFile, file] = [
      literal ? join(folder, "key.pub") : expandPath(host, key, repository),
      join(folder, "payload"),
    ];
    if (literal) writeFileSync(keyFile, literal, { mode: 0o600 });
    writeFileSync(file, payload);
    const reply = await this.#run([this.#signer(), "-Y", "sign", "-n", "git", "-f", keyFile, file]);
    return { ...reply, stdout: tryReadBytes(`${file}.sig`)?.toString("base64") ?? "" };
  }

  #signWithGpg(payload: Buffer): Promise<SignReply> {
    const value = (key: string): string | undefined => lastOf(this.settings, key)?.value;
    const identity = [value("user.name"), value("user.email") && `<${value("user.email")}>`].filter(Boolean).join(" ");
    return this.#run([this.#signer(), "--status-fd=2", "-bsau", value("user.signingkey") ?? identity], payload);
  }

  /** The keyring is hidden inside, so gpg's signatures are checked here too. */
  #verify(payload: Buffer, signature: Buffer, folder: string): Promise<SignReply> {
    const file = join(folder, "signature");
    writeFileSync(file, signature);
    // A signature can name a key server, which would be a way round the allowlist.
    const options = this.#format === "x509" ? ["--disable-dirmngr"] : ["--no-auto-key-retrieve", "--keyid-format=long"];
    const program = this.#format === "ssh" ? "gpg" : this.#signer();
    return this.#run([program, ...options, "--status-fd=1", "--verify", file, "-"], payload);
  }

  async #answer(request: unknown): Promise<SignReply> {
    const [payload, signature] = ["payload", "signature"].map((key) => asText(valueAt(request, key)));
    const bytes = Buffer.from(payload ?? "", "base64");
    const text = bytes.toString("latin1");
    const kind = COMMIT.test(text) ? "commit" : TAG.test(text) ? "tag" : undefined;
    const event = {
      event: "grant",
      name: "sign",
      host: "",
      method: kind ?? "other",
      allowed: kind !== undefined,
    } as const;
    if (!signature) this.launch.recorder.attempt(event);
    if (!kind) return failure(`the sign grant signs only commits and tags of up to ${LARGEST_REQUEST / 2 / MIB} MiB.`);
    const folder = mkdtempSync(join(this.launch.folder(), "sign-"));
    try {
      if (signature) return await this.#verify(bytes, Buffer.from(signature, "base64"), folder);
      return await (this.#format === "ssh" ? this.#signWithSsh(bytes, folder) : this.#signWithGpg(bytes));
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  accept(socket: Socket): void {
    let text = "";
    socket.setEncoding("latin1").on("data", (chunk: string) => {
      if (text.length < LARGEST_REQUEST) text += chunk;
    });
    socket.on("end", () => {
      const explain = (error: unknown): SignReply =>
        failure(error instanceof UserError ? error.message : `cannot sign (${errorCode(error)}).`);
      const answer = async (): Promise<unknown> =>
        socket.destroyed || socket.end(JSON.stringify(await this.#answer(strictJson(text)).catch(explain)));
      this.#queue = this.#queue.then(answer);
    });
  }
}
