/** It never fails, because the caller has printed the link too. */
export async function openBrowser(url: string): Promise<void> {
  const { default: open } = await import("open");
  await open(url).catch(() => {});
}
