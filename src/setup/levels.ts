import type { Profile } from "../policy/profile";

/** Weakest first. Each includes the one before. */
export const LEVELS = ["filter", "mask", "guard"] as const;

export type Level = (typeof LEVELS)[number];

export const LEVEL_PROMISES: Record<Level, string> = {
  filter: "the agent inherits no credential",
  mask: "the agent inherits no credential, and secrets that envgate finds are kept from the model",
  guard: "your own set-up, with no credential in the agent's sight",
};

/** The level that the user has chosen. The default mask is no choice. */
export const levelOf = ({ traits }: Profile): Level =>
  traits.isGuarded ? "guard" : traits.isMaskAskedFor ? "mask" : "filter";
