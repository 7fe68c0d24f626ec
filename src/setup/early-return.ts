// Finds the line at which a start-up file can end before envgate's block. Pure.
import { textBeforeBlock } from "./block";

const FUNCTION_START = /^(\s*)(function\s+\S+|[\w:.-]+\s*\(\s*\))/;
const RETURN = /(^\s*|[;)]\s*|(&&|\|\||\b(then|else|and|or))\s+|\{\s+)(return|exit)(\s+\d+)?\s*(;|\}|$)/;

/** Its number, from 1. A `return` in a function ends only the function. */
export function earlyReturnIn(text: string): number | undefined {
  let functionEnd: RegExp | undefined;
  for (const [index, written] of textBeforeBlock(text).split(/\r?\n/).entries()) {
    const line = written.replace(/(^|\s)#.*/, "");
    const start = FUNCTION_START.exec(line);
    if (functionEnd) functionEnd = functionEnd.test(line) ? undefined : functionEnd;
    else if (start) functionEnd = /(\}|\bend);?\s*$/.test(line) ? undefined : new RegExp(`^${start[1]}(\\}|end\\b)`);
    else if (RETURN.test(line) && !/^\s*alias\b/.test(line)) return index + 1;
  }
  return undefined;
}
