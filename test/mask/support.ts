import { Registry } from "../../src/protections/proxy/mask/registry";
import { RequestMasker } from "../../src/protections/proxy/mask/request";
import { textsToMask } from "../../src/protections/proxy/mask/texts";

/** The mask without its files. `secrets` are by name. */
export function maskerOf(secrets = {}) {
  const registry = new Registry("key");
  for (const [name, value] of Object.entries(secrets))
    for (const text of textsToMask(value)) registry.searchFor(registry.add(text, name, "stored"));
  const masker = new RequestMasker(registry);
  const request = (document) => {
    const json = Buffer.from(JSON.stringify(document));
    return JSON.parse(masker.search(json).mask().body ?? json);
  };
  const valueOfTag = (tag) => {
    const secret = registry.byTag(tag);
    return secret && { ...secret, isExcerpt: secret.origin === "excerpt" };
  };
  return { request, valueOfTag, text: (text) => request({ text }).text };
}

export const untagged = (text) => text.replace(/#[a-z\d]{8}\]/g, "]");
