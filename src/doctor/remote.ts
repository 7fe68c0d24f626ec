export const checkRemote = (..._args: unknown[]): Promise<never> => Promise.reject(new Error("not built yet"));
export const checkWebcodex = checkRemote;
