/** The sign for each verdict in a grid of runs, so that colour is not all that tells them apart. */
export const MARKS = { passed: "✓", failed: "✕", unscored: "U", unfinished: "?" };
