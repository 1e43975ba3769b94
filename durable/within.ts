/** What `work` gives, or undefined if it takes longer than this. It goes on either way. */
export async function within<T>(ms: number | null, work: Promise<T>): Promise<T | undefined> {
  if (ms === null) return work;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const timeout = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), ms);
  });
  return Promise.race([work, timeout]).finally(() => clearTimeout(timer));
}
