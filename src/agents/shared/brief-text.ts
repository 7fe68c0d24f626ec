/** The user's own instructions, if there are any, and then the brief. */
export const withBrief = (own: unknown, text: string): string =>
  typeof own === "string" && own !== "" ? `${own}\n\n${text}` : text;
