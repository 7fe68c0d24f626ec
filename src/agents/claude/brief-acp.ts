import { asList, asTable, isTable, type Table, valueAt } from "../../base/data";
import { type BriefRecipe, withBrief } from "../brief";

/** Claude's SDK takes a whole prompt, its parts, or a preset with text to append. */
function extended(prompt: unknown, text: string): unknown {
  if (typeof prompt === "string" && prompt !== "") return withBrief(prompt, text);
  if (Array.isArray(prompt)) return [...prompt, text];
  return { ...asTable(prompt), append: withBrief(valueAt(prompt, "append"), text) };
}

/** A client can give its prompt in three places. The adapter uses one of them, so each gets the brief. */
function addToSession({ method, params }: Table, text: string): boolean {
  if (!/^session\/(new|load|resume|fork)$/.test(String(method)) || !isTable(params)) return false;
  const meta = asTable(params._meta);
  // The protocol's own field beats the one in _meta, which is all that older adapters read.
  if (params.systemPrompt || !meta.systemPrompt) {
    const own = asTable(params.systemPrompt);
    params.systemPrompt = { mode: "append", ...own, content: [...asList(own.content), { type: "text", text }] };
  }
  params._meta = { ...meta, systemPrompt: extended(meta.systemPrompt, text) };
  const options = valueAt(meta, "claudeCode", "options");
  if (isTable(options) && options.systemPrompt) options.systemPrompt = extended(options.systemPrompt, text);
  return true;
}

export const claudeAcpBrief: BriefRecipe = {
  through: "each session's systemPrompt",
  setUp: (_context, { text }) => ({ rewrite: (message) => addToSession(message, text) }),
};
