// The project's files that exist to hold a credential. Unlike settings with a token in them, they can be hidden whole.
import { basename } from "node:path";
import { isAllSecret, secretsInFile } from "../../../policy/detect/files";
import { hasPrivateKey } from "../../../policy/detect/tokens";
import { MIB, tryReadText } from "../../../system/files";

export function isKeyFile(path: string): boolean {
  const text = tryReadText(path, MIB);
  if (!text?.trim()) return false;
  if (isAllSecret(path, text)) return true;
  const isLogin = /kubeconfig|credentials/i.test(basename(path)) || hasPrivateKey(text);
  return isLogin && secretsInFile(path, text).length > 0;
}
