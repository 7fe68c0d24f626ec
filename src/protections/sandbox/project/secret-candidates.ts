// The project's files that may hold a secret, going by their names.
import { basename, join } from "node:path";
import { isDotenvName } from "../../../policy/detect/dotenv-names";
import { mayHoldSecret } from "../../../policy/detect/files";

const INSTALLED_PACKAGES = /\/(node_modules|site-packages|\.git)(\/|$)/;

/** Each must be opened. The walk finds those nearest the root first. */
const MOST_WITHOUT_ENDING = 300;

export class SecretCandidates {
  readonly dotenvFiles: string[] = [];
  /** Other files whose names suggest a credential, outside installed packages. */
  readonly credentialFiles: string[] = [];
  /** Files with no ending, and those beside a public key. Only their content tells whether they are private keys. */
  readonly possibleKeys: string[] = [];

  readonly consider = (name: string, folder: string): void => {
    if (isDotenvName(name)) this.dotenvFiles.push(join(folder, name));
    else if (INSTALLED_PACKAGES.test(folder)) return;
    else if (mayHoldSecret(name)) this.credentialFiles.push(join(folder, name));
    else if (name.endsWith(".pub")) this.possibleKeys.push(join(folder, basename(name, ".pub")));
    else if (!name.includes(".") && this.possibleKeys.length < MOST_WITHOUT_ENDING)
      this.possibleKeys.push(join(folder, name));
  };
}
