// Keeps secrets out of what envgate itself prints.
import type { Variables } from "../../base/host";
import { SecretMatcher } from "../matcher/matcher";
import { secretNamesIn } from "./classify";
import { findUrlSecrets } from "./embedded";
import { revealingTexts } from "./secret-parts";
import { findTokens } from "./tokens";
import { isDistinctive } from "./value-shape";

export const MASK = "[secret]";

/** Masks exactly these texts. */
export function maskValues(text: string, texts: readonly string[]): string {
  if (texts.length === 0) return text;
  return new SecretMatcher([{ owner: MASK, texts }], "exact").replace(text, () => MASK);
}

/** For text that repeats what a user typed: `explain $GH_TOKEN` is an easy slip. */
export function maskerFor(env: Variables): (text: string) => string {
  const names = secretNamesIn(env);
  const known = new SecretMatcher(names.map((owner) => ({ owner, texts: revealingTexts(env.get(owner) ?? "") })));
  return (text) => {
    const recognised = [...findTokens(text), ...findUrlSecrets(text).filter(isDistinctive)];
    const masked = known.replace(text, () => MASK);
    return maskValues(masked, recognised);
  };
}
