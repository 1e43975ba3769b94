import { FileError } from "../file-error.ts";

// A results file is split by hand because the streaming parsers refuse Python's NaN, and lose the difference between
// 10 and 10.0, which the grader can see. This only finds where a value ends. It is parsed afterwards.

/** One piece must fit in memory once it is parsed, which takes some hundred bytes for each bracket and comma. */
const MAX_PIECE_CHARS = 128 * 2 ** 20;
const MAX_PIECE_MARKS = 3_000_000;
const MARK = /["[\]{},]/g;
const STRING_STOP = /["\\]/g;

export interface Piece {
  text: string;
  /** True for an element of the top-level list, or of the list named `listName`. False for a top-level object. */
  isElement: boolean;
  /** The line that it starts on, from 1. */
  line: number;
}

/**
 * Splits JSON, or JSON Lines, into pieces that can be parsed one at a time. A top-level object comes after the elements
 * of its member `listName`, which is then an empty list.
 */
export async function* jsonPieces(
  file: string,
  chunks: AsyncIterable<string>,
  listName: string,
): AsyncGenerator<Piece> {
  const splitter = new Splitter(listName, (why) => {
    throw new FileError(`Cannot read ${file}: ${why}.`);
  });
  for await (const chunk of chunks) yield* splitter.push(chunk);
  splitter.end();
}

class Splitter {
  readonly #listOpening: string;
  readonly #fail: (why: string) => never;
  /** The text so far of the top-level object, and of the element. */
  #outer = "";
  #element = "";
  #depth = 0;
  /** The depth inside the list that is being split, or null outside it. */
  #listDepth: number | null = null;
  #marks = 0;
  #inString = false;
  /** 1 if the last chunk ended on a string's backslash, whose escaped character must be skipped. */
  #skip = 0;
  #isEmpty = true;
  /** The line that the kept text has reached, and the one on which the latest top-level value began. */
  #line = 1;
  #outerLine = 1;

  constructor(listName: string, fail: (why: string) => never) {
    this.#listOpening = `"${listName}":[`;
    this.#fail = fail;
  }

  *push(chunk: string): Generator<Piece> {
    let [kept, at] = [0, this.#skip];
    const keepUpTo = (end: number) => {
      this.#keep(chunk.slice(kept, end));
      kept = end;
    };
    while (at < chunk.length) {
      const pattern = this.#inString ? STRING_STOP : MARK;
      pattern.lastIndex = at;
      if (!pattern.test(chunk)) break;
      at = pattern.lastIndex;
      const mark = chunk[at - 1];
      if (mark === "\\") at++;
      else if (mark === '"') this.#inString = !this.#inString;
      else if (++this.#marks > MAX_PIECE_MARKS) this.#fail("one entry in it holds too many values");
      else if (mark === "[" || mark === "{") {
        if (this.#depth === 0) {
          keepUpTo(at - 1);
          this.#outerLine = this.#line;
        }
        this.#isEmpty = false;
        if (++this.#depth > 2 || mark === "{" || this.#listDepth !== null) continue;
        keepUpTo(at);
        if (this.#depth === 1 || this.#outer.slice(-200).replace(/\s/g, "").endsWith(this.#listOpening))
          this.#listDepth = this.#depth;
      } else {
        if (this.#depth === 0) {
          keepUpTo(at - 1);
          this.#fail(`it is not valid JSON, at line ${this.#line}`);
        }
        if (this.#depth === this.#listDepth) {
          keepUpTo(at - 1);
          if (mark === ",") kept = at;
          else this.#listDepth = null;
          yield* this.#takeElement(mark === ",");
        }
        if (mark === "," || this.#depth > 1) this.#depth -= Number(mark !== ",");
        else {
          keepUpTo(at);
          yield* this.#takeOuter();
        }
      }
    }
    this.#skip = Math.max(0, at - chunk.length);
    keepUpTo(chunk.length);
  }

  end(): void {
    if (this.#depth > 0)
      this.#fail(
        `it is not valid JSON: it ends too soon, so it may be cut short. What opens on line ${this.#outerLine} is never closed`,
      );
    if (this.#isEmpty) this.#fail("it is empty");
  }

  #keep(text: string): void {
    this.#line += lineBreaksIn(text);
    if (this.#listDepth !== null) this.#element += text;
    else if (this.#depth > 0) this.#outer += text;
    else if (text.trim() !== "")
      this.#fail(
        `it is not valid JSON, at line ${this.#line - lineBreaksIn(text.trimStart())}. A results file is a list, an object, or one to a line`,
      );
    if (this.#element.length + this.#outer.length > MAX_PIECE_CHARS) this.#fail("one entry in it is over 128 MiB");
  }

  *#takeElement(isRequired: boolean): Generator<Piece> {
    const text = this.#element;
    [this.#element, this.#marks] = ["", 0];
    if (isRequired || text.trim() !== "")
      yield { text, isElement: true, line: this.#line - lineBreaksIn(text.trimStart()) };
  }

  *#takeOuter(): Generator<Piece> {
    const text = this.#outer;
    [this.#outer, this.#marks, this.#depth] = ["", 0, 0];
    if (text !== "[]") yield { text, isElement: false, line: this.#outerLine };
  }
}

function lineBreaksIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
