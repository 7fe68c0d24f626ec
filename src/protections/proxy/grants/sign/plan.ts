// The sign grant: git's signer is a program of envgate's, which hands commits and tags to the user's own signer outside.
import { UserError } from "../../../../base/errors";
import { expandPath, pathsOf } from "../../../../base/host";
import { shellWord } from "../../../../base/quote";
import { hasOwnHome } from "../../../../policy/profile";
import { type GrantInput, type GrantPlan, lastOf } from "../grant";
import type { Started } from "../started";

export const SIGN_SOCKET = "sign";

const CARRIED_KEYS = ["gpg.format", "commit.gpgsign", "tag.gpgsign", "user.signingkey"];
const PROGRAM_KEYS = ["gpg.program", "gpg.openpgp.program", "gpg.ssh.program", "gpg.x509.program"];

export function planSign({ facts, earlier }: GrantInput, started: Started | undefined): GrantPlan {
  const { host, profile, self, root } = facts;
  const { join } = pathsOf(host);
  const settings = started?.gitSettings ?? [];
  const program = join(earlier.launchFilesDir, "git-signer");
  const command = [self.node, join(self.dist, "sign.cjs"), join(earlier.launchFilesDir, SIGN_SOCKET)];
  // ssh-keygen needs no key of the user's to check a signature, so that is done inside.
  const script = `#!/bin/sh
if [ "$1" = -Y ] && [ "$2" != sign ]; then exec ssh-keygen "$@"; fi
exec ${command.map(shellWord).join(" ")} "$@"
`;
  const signers = lastOf(settings, "gpg.ssh.allowedsignersfile");
  const signersFile = signers && expandPath(host, signers.value, root);
  // git wants a key's name, and would otherwise run the command that gives one, inside.
  const needsKey = lastOf(settings, "gpg.format")?.value === "ssh" && !lastOf(settings, "user.signingkey");
  // A copy, since the file is often in ~/.ssh. A repository's own setting could name any file.
  const copy = signersFile && signers.scope === "global" && !facts.confinement?.canChange(signersFile);
  const signersCopy = join(earlier.launchFilesDir, "allowed-signers");
  return {
    name: "sign",
    summary: "git signs commits and tags with your own signer, and the key logs in nowhere",
    briefLine: "git can sign commits and tags with the user's key. The key signs nothing else.",
    files: [
      { path: program, isProgram: true, content: () => script },
      ...(copy ? [{ path: signersCopy, content: () => facts.read(signersFile) ?? "" }] : []),
    ],
    gitSettings: [
      ...(hasOwnHome(profile) ? CARRIED_KEYS.flatMap((key) => lastOf(settings, key) ?? []) : []),
      ...(needsKey ? [{ key: "user.signingkey", value: "envgate" }] : []),
      ...(copy ? [{ key: signers.key, value: signersCopy }] : []),
      ...PROGRAM_KEYS.map((key) => ({ key, value: program })),
    ],
    refusals:
      host.platform === "win32"
        ? [
            new UserError(
              "the sign grant does not work on Windows.",
              "Leave it out: in your real home, git signs as usual.",
            ),
          ]
        : [],
  };
}
