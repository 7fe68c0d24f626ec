import { randomBytes } from "node:crypto";

export const randomHex = (bytes: number): string => randomBytes(bytes).toString("hex");
