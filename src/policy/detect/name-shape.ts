import { findTokens } from "./tokens";

/** Short words in capitals, joined by underscores. A password or a token is rarely written so. */
const USUAL_NAME = /^_{0,2}[A-Z]\d?[A-Z]{0,11}\d{0,3}(_{1,2}([A-Z]{1,14}\d{0,3}|[A-Z\d]{1,4}))*$/;

/** Whether text that was given as a variable's name can be repeated, when it may be a value that was pasted. */
export const isUsualName = (text: string): boolean =>
  text.length <= 64 && USUAL_NAME.test(text) && findTokens(text).length === 0;

/** Whether a name that a variable really has can be repeated. */
export const isShowableName = (name: string): boolean => /^[\w.-]{1,64}$/.test(name) && findTokens(name).length === 0;
