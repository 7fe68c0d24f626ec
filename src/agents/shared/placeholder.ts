/**
 * How a placeholder ends under the mask. Claude asks about each new key and remembers the answer by its last 20
 * characters, so with a random end it would ask at every launch.
 */
export const MASKED_PLACEHOLDER_END = "-kept-by-the-envgate";

/** The flag that takes the broker out of the way. */
export const withoutBroker = ({ isMasked }: { readonly isMasked: boolean }): string =>
  isMasked ? "--no-mask" : "--agent-key pass";
