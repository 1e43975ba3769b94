import { createContext } from "react";

/** The plain words for the codes of causes and findings. They come from the lab, so an HTML report has none. */
export const CodeTitles = createContext<ReadonlyMap<string, string>>(new Map());
