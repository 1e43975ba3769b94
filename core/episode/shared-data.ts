import { digestOf } from "../protocol/digest.ts";

/**
 * Data that all runs in an isolate share, and that none of them may change. Plain values are frozen. A Map cannot be
 * frozen, so each map tracks its writes, and a digest takes time in proportion to the writes rather than to the data.
 */
export class SharedData {
  readonly #source: string;
  readonly #maps: WatchedMap<unknown>[] = [];

  /** `source` identifies the data as it was loaded, and must be derived from a hash of all of it. */
  constructor(source: string) {
    this.#source = source;
  }

  /** Creates a map whose changes are tracked as part of this data. Its values are frozen. */
  map<Value>(name: string, entries: Iterable<readonly [string, Value]>): ReadonlyMap<string, Value> {
    const map = new WatchedMap(name, entries);
    this.#maps.push(map);
    return map;
  }

  isIntact(): boolean {
    return this.#alterations().length === 0;
  }

  /** A digest of the data as it is now, made from its source and each entry that has changed since loading. */
  digest(): string {
    return digestOf({ source: this.#source, altered: this.#alterations() });
  }

  #alterations(): Alteration[] {
    return this.#maps.flatMap((map) => map.alterations());
  }
}

export function deepFreeze<Value>(value: Value): Value {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/** `value` is JSON text, or null for an entry that is gone. */
type Alteration = { map: string; key: string; value: string | null };

class WatchedMap<Value> extends Map<string, Value> {
  readonly #name: string;
  /** The original value of each key that has been written to. */
  readonly #originals = new Map<string, Value | undefined>();

  constructor(name: string, entries: Iterable<readonly [string, Value]>) {
    super();
    this.#name = name;
    for (const [key, value] of entries) super.set(key, deepFreeze(value));
  }

  override set(key: string, value: Value): this {
    this.#rememberOriginal(key);
    return super.set(key, value);
  }

  override delete(key: string): boolean {
    this.#rememberOriginal(key);
    return super.delete(key);
  }

  override clear(): void {
    for (const key of this.keys()) this.delete(key);
  }

  alterations(): Alteration[] {
    return [...this.#originals]
      .filter(([key, original]) => this.get(key) !== original)
      .map(([key]) => ({ map: this.#name, key, value: JSON.stringify(this.get(key)) ?? null }));
  }

  #rememberOriginal(key: string): void {
    if (!this.#originals.has(key)) this.#originals.set(key, this.get(key));
  }
}
