// git's signer under the sign grant. git runs it as it would gpg or ssh-keygen, and it hands the work to envgate.
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { json } from "node:stream/consumers";
import type { SignReply, SignRequest } from "./protections/proxy/grants/sign/messages";

const [socketPath = "", ...args] = process.argv.slice(2);
const isSsh = args[0] === "-Y";

async function main(): Promise<number> {
  const base64Of = (file: string | number): string => readFileSync(file, "base64");
  const file = args.at(-1) ?? "";
  const signatureFile = args.includes("--verify") ? args.at(-2) : undefined;
  const request: SignRequest = {
    payload: base64Of(isSsh ? file : 0),
    signature: signatureFile && base64Of(signatureFile),
  };
  const { exitCode, stdout, stderr } = (await json(connect(socketPath).end(JSON.stringify(request)))) as SignReply;
  writeFileSync(isSsh ? `${file}.sig` : 1, stdout, "base64");
  writeFileSync(2, stderr);
  return exitCode;
}

main().then(process.exit, () => {
  writeFileSync(2, "envgate: the signer cannot be reached. To sign again: envgate allow sign\n");
  process.exit(1);
});
