/** Takes the place of web/api.ts in a report. The controls that call the lab are not shown there. */
export const lab = new Proxy(
  {},
  {
    get() {
      throw new Error("This needs the lab, and a report has none.");
    },
  },
);
