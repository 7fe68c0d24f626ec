/** Names and paths come from users and repositories; none may move the cursor, recolour or reorder the text. */
export function printable(text: string): string {
  // Compiling the Unicode classes takes milliseconds.
  if (!/[^ -~]/.test(text)) return text;
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

export function listOf(names: readonly string[], most = Number.POSITIVE_INFINITY): string {
  const rest = names.length - most;
  return rest > 1 ? `${names.slice(0, most).join(", ")} and ${rest} more` : names.join(", ");
}
