import { link } from "../state/route.ts";

/** An address cannot have an empty part, so these stand for the whole. */
export const ALL_NOTES = "all", WORKSPACE = ".";

export const at = (...parts: (string | number)[]) => link("library", ...parts.map(String));
