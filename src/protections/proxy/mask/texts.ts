// Which texts of a secret are masked.
import { findUrlSecrets } from "../../../policy/detect/embedded";
import { revealingTexts } from "../../../policy/detect/secret-parts";
import { hasPrivateKey } from "../../../policy/detect/tokens";
import { WITHHELD_FILLER } from "../../../policy/detect/value-shape";

export const MASK_START = "[envgate:";

/** A file tool puts a number before each line of a key, and a short key has only one line. */
const keyLines = (value: string): string[] =>
  hasPrivateKey(value) ? (value.replaceAll("\\n", "\n").match(/^[A-Za-z\d+/]{20,}=*(?=\r?$)/gm) ?? []) : [];

/** Loopback, or a service's name in a container network. */
const isLocal = (url: string): boolean => /^(127\.[\d.]+|\[::1\]|[\w-]+)$/.test(new URL(url).hostname);

/**
 * Of a URL only the secret is masked, so that the model still sees the host. If that secret is too common to mask
 * alone, the whole URL is, unless it is a local default such as postgres:postgres@localhost.
 */
export function textsToMask(value: string): string[] {
  const whole = value.trim();
  const texts = [...new Set([...revealingTexts(value), ...keyLines(value)])].filter(
    (text) => !text.includes(MASK_START) && !text.includes(WITHHELD_FILLER),
  );
  if (/\s/.test(whole) || !URL.canParse(whole) || findUrlSecrets(whole).length === 0) return texts;
  const parts = texts.filter((text) => text !== whole);
  return parts.length > 0 || isLocal(whole) ? parts : texts;
}
