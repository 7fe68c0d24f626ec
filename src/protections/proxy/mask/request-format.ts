// What the parts of a request are, in the APIs of Anthropic, OpenAI and Google.
import type { Container, Value } from "./json-values";

/** The vendor signed or encrypted these, and rejects them if they are changed. They hold only what the model wrote. */
const SIGNED_MEMBERS = new Set(["encrypted_content", "encrypted_index", "thoughtSignature", "thought_signature"]);

/** These hold text for the model. Any other member with no space in its value is an id or a setting. */
const TEXT_MEMBERS = /^(|text|content|output|input|result|stdout|stderr|error|data|prompt|instructions|system)$/;

/** The agent's description of its tools and of itself, whose ids and examples are no secrets. */
const DESCRIPTIONS = /^(tools|(client_)?metadata)$/;

const MODEL_ROLES = new Set(["assistant", "model"]);
const MODEL_ITEMS = /_call$|^reasoning$/;

/** The object that tells who wrote a value is never further above it than this. */
const DEEPEST = 64;

function above(value: Value, test: (container: Container) => boolean): Container | undefined {
  let container = value.parent;
  for (let depth = 0; container && depth < DEEPEST; depth++, container = container.parent)
    if (test(container)) return container;
  return undefined;
}

export function isSigned({ name, parent }: Value): boolean {
  if (!name || !parent || parent.isToolData) return false;
  if (parent.type === "thinking") return Boolean(parent.signature) && (name === "thinking" || name === "signature");
  return SIGNED_MEMBERS.has(name) || (parent.type === "redacted_thinking" && name === "data");
}

const isByModel = (value: Value): boolean =>
  above(value, ({ role = "", type = "" }) => MODEL_ROLES.has(role) || MODEL_ITEMS.test(type)) !== undefined;

/**
 * `model` is what the model wrote. `content` is a prompt or a tool's result. `description` is a member's name, or what
 * the agent says of its tools and of itself. `other` is content if it has a space, and otherwise an id or a setting.
 */
export type Kind = "model" | "content" | "description" | "other";

export function kindOf(value: Value): Kind {
  if (isByModel(value)) return "model";
  if (value.name === undefined || above(value, (it) => !it.parent?.parent && DESCRIPTIONS.test(it.name)))
    return "description";
  return value.parent?.isToolData || TEXT_MEMBERS.test(value.name) ? "content" : "other";
}

/** Whether a text is searched for secrets that envgate does not know yet. */
export const isContent = (kind: Kind, text: string): boolean =>
  kind === "content" || (kind === "other" && /\s/.test(text));

/** Where the base64 starts in the value of a picture or another file. */
export function attachmentStart(json: Buffer, { name = "", parent, start, end }: Value): number | undefined {
  if (!/^(data|file_data|url|image_url)$/.test(name) || parent?.type === "text") return undefined;
  if (parent?.isToolData && !/^inline_?data$/i.test(parent.name)) return undefined;
  const head = json.toString("latin1", start + 1, Math.min(end - 1, start + 400));
  const prefix = /^data:[^,]{0,100};base64,/.exec(head)?.[0];
  if (prefix) return start + 1 + prefix.length;
  return name.endsWith("data") && /^[A-Za-z\d+/\\]{16,}={0,2}$/.test(head) ? start + 1 : undefined;
}

const TEXT_TYPES = new Map([
  ...["image", "document", "image_url", "file", "input_audio"].map((type) => [type, "text"] as const),
  ...["input_image", "input_file"].map((type) => [type, "input_text"] as const),
]);

/** The part of the request that holds an attachment, and the JSON of a note that can stand in its place. */
export function noteInPlaceOf(value: Value, text: string): { start: number; end: number; json: string } {
  const block = [value.parent, value.parent?.parent].find((it) => TEXT_TYPES.has(it?.type ?? ""));
  const { start, end } = block ?? value.parent ?? value;
  // Google takes only attachments among a tool's results, so there the note is an attached text.
  const note = block ? { type: TEXT_TYPES.get(block.type ?? ""), text } : { mimeType: "text/plain", data: btoa(text) };
  return { start, end, json: JSON.stringify(note) };
}
