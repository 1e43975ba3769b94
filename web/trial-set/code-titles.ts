import { createContext } from "react";

/** The plain words for the codes of causes and findings. They come from the lab, and an HTML report carries them. */
export const CodeTitles = createContext<ReadonlyMap<string, string>>(new Map());
