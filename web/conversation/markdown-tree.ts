import type { ElementContent, Root, RootContent } from "hast";
import { piecesOf, type Range } from "./ranges.ts";

const SAFE_LINK = /^(?:https?:\/\/|mailto:)/i;

/**
 * A rehype plugin that makes a stranger's Markdown safe and faithful, and marks `ranges` of its source. HTML, images and
 * links that are not to the web or to a mailbox are shown as they were written. A line break stays one, as in a chat.
 */
export function chatText({ source, ranges }: { source: string; ranges: Range[] }): (tree: Root) => void {
  /** How much of the source has been passed. Some nodes have no position, and follow on from the one before. */
  let cursor = 0;

  /** A text lacks its source's escapes and indentation, so each character is looked for after the one before. */
  const offsetsOf = (text: string, end: number): number[] => {
    const [from, rest] = [cursor, source.slice(cursor, end)];
    let at = Math.max(0, rest.indexOf(text));
    const offsets = text.split("").map((char) => {
      const found = rest.indexOf(char, at);
      if (found >= 0) at = found + 1;
      return from + Math.max(0, at - 1);
    });
    cursor = from + at;
    return offsets;
  };

  const textNodes = (text: string, end: number, isCode: boolean): ElementContent[] => {
    const offsets = ranges.length > 0 ? offsetsOf(text, end) : [];
    return piecesOf(text, ranges, (index) => offsets[index] ?? -1).flatMap((piece) => {
      const children = isCode ? [textNode(piece.text)] : withLineBreaks(piece.text);
      return piece.isMarked ? element("mark", children) : children;
    });
  };

  const convert = (node: RootContent, parentEnd: number, isCode: boolean): ElementContent[] => {
    cursor = node.position?.start.offset ?? cursor;
    const end = node.position?.end.offset ?? parentEnd;
    if (node.type === "doctype") return [];
    // The parser puts a newline of its own between two blocks.
    if (node.type === "text" && node.value === "\n" && !node.position) return [node];
    if (node.type !== "element") return textNodes(node.value, end, isCode);

    const { tagName, properties } = node;
    if (tagName === "input") return [textNode(properties.checked ? "☑" : "☐")];
    if (tagName === "img" || (tagName === "a" && !SAFE_LINK.test(String(properties.href))))
      return textNodes(node.position ? source.slice(cursor, end) : "", end, isCode);

    const children = node.children.flatMap((child) => convert(child, end, isCode || tagName === "pre"));
    // A message's headings and ids must not become the page's.
    if (/^h\d$/.test(tagName)) return [element("p", [element("strong", children)])];
    const { id: _id, ...own } = properties;
    const added = {
      a: { target: "_blank", rel: ["noreferrer"], title: own.href },
      // A wide table scrolls, and the keyboard must be able to reach it.
      table: { tabIndex: 0 },
    }[tagName];
    return [{ ...node, properties: { ...own, ...added }, children }];
  };

  return (tree) => {
    tree.children = tree.children.flatMap((node) => convert(node, source.length, false));
  };
}

function withLineBreaks(text: string): ElementContent[] {
  return text.split("\n").flatMap((line, index) => (index > 0 ? [element("br", []), textNode(line)] : textNode(line)));
}

function textNode(value: string): ElementContent {
  return { type: "text", value };
}

function element(tagName: string, children: ElementContent[]): ElementContent {
  return { type: "element", tagName, properties: {}, children };
}
