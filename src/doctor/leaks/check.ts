export const checkArtefacts = (..._args: unknown[]): Promise<never> => Promise.reject(new Error("not built yet"));
