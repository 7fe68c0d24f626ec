import type { Profile } from "../policy/profile";

/** Weakest first. Each includes the one before. */
export const LEVELS = ["filter", "mask", "guard"] as const;

export type Level = (typeof LEVELS)[number];

export const LEVEL_PROMISES: Record<Level, string> = {
  filter: "the agent inherits no credential",
  mask: "the agent inherits no credential, and the model is sent none that envgate knows of",
  guard: "your own set-up, with no credential in the agent's sight",
};

export const levelOf = ({ traits }: Profile): Level =>
  traits.isGuarded ? "guard" : traits.isMasked ? "mask" : "filter";
