import { asList, tryJson } from "../../base/data";
import type { BriefRecipe } from "../brief";
import { joinPath } from "../shared/user-files";
import { CONTENT } from "./config";

const FILE = "envgate.md";

/** OpenCode joins the `instructions` of all its layers, so those in the user's files stay. */
export const opencodeBrief: BriefRecipe = {
  through: `instructions in ${CONTENT}`,
  file: { name: FILE, content: (text) => `${text}\n` },
  setUp(context, { folder, childValue }) {
    const own = tryJson(childValue(CONTENT));
    if (!own) return `your ${CONTENT} is not valid JSON, so it cannot be added to`;
    const instructions = [...asList(own.instructions), joinPath(context, folder, FILE)];
    return { env: { [CONTENT]: JSON.stringify({ ...own, instructions }) } };
  },
};
