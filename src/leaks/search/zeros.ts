import { CHUNK } from "../../policy/matcher/window";

const ZEROS = Buffer.alloc(CHUNK);

/** False for more bytes than one chunk holds. */
export const isZeros = (bytes: Buffer): boolean => bytes.equals(ZEROS.subarray(0, bytes.length));
