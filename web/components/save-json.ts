/** Saves a value as a JSON file. A plain link to the API would fail silently once the session has expired. */
export function saveJson(name: string, value: unknown): void {
  const href = URL.createObjectURL(new Blob([`${JSON.stringify(value, null, 2)}\n`], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
