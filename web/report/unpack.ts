/** Reads the JSON that an element of the page holds, gzipped and in base64. */
export async function unpack<Value>(id: string): Promise<Value> {
  try {
    const bytes = Uint8Array.from(atob(document.getElementById(id)?.textContent ?? ""), (byte) => byte.charCodeAt(0));
    return await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  } catch (cause) {
    throw new Error("This part of the report cannot be read. The file is damaged or was cut short.", { cause });
  }
}
