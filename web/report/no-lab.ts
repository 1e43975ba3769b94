// Takes the place of web/api.ts in a report. The controls that call the lab are not shown there.

function needsLab(): never {
  throw new Error("This needs the lab, and a report has none.");
}

export const lab = new Proxy({}, { get: needsLab });
export const reportQuery = needsLab;
