import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, it } from "vitest";
import { Message } from "./message.tsx";

const html = (text, ...quotes) => renderToStaticMarkup(createElement(Message, { text, quotes, isNear: true }));
const marksIn = (markup) =>
  [...markup.matchAll(/<mark>(.*?)<\/mark>/gs)].map(([, inner]) => inner.replace(/<[^>]*>/g, ""));

it.each([
  { where: "across bold", text: "It is **$55** in all. Go on?", quote: "is **$55** in", marks: ["is ", "$55", " in"] },
  { where: "cut inside bold", text: "**Total price:** $55", quote: "**Total", marks: ["Total"] },
  { where: "across items", text: "1. One way\n2. Two bags", quote: "way\n2. Two", marks: ["way", "Two"] },
  { where: "after an escape", text: "a\\*b & c\\_d then e", quote: "then", marks: ["then"] },
  { where: "on an indented line", text: "- one\n     two three", quote: "three", marks: ["three"] },
  { where: "in a table", text: "| a | b |\n|---|---|\n| HAT1 | $5 |", quote: "HAT1 | $5", marks: ["HAT1", "$5"] },
  { where: "in code", text: '```json\n{"json": 1}\n```', quote: '": 1', marks: ["&quot;: 1"] },
  { where: "in an address", text: "Is it mia@example.com, then?", quote: "com, then", marks: ["com", ", then"] },
  { where: "in HTML", text: "Say <b>this</b>.", quote: "<b>this", marks: ["&lt;b&gt;", "this"] },
  { where: "that the text lacks", text: "Yes.", quote: "No.", marks: [] },
])("marks a quote $where", ({ text, quote, marks }) => {
  expect(marksIn(html(text, quote))).toEqual(marks);
});

it.each([
  "<script>alert(1)</script>",
  "An <img src=x onerror=alert(1)> inline",
  "![a picture](https://example.com/a.png)",
  "[run](javascript:alert(1))",
  "[run](data:text/html,x)",
  "[sign out](/api/v1/session)",
  "[elsewhere](//example.com)",
])("shows %s as it was written", (text) => {
  const inside = html(text).replace(/<\/?(?:div|p)\b[^>]*>/g, "");
  expect(inside).toBe(text.replaceAll("<", "&lt;").replaceAll(">", "&gt;"));
});

it("links to the web, keeps line breaks and tildes, and adds no heading or control to the page", () => {
  const markup = html("# Plan\n[Terms](https://example.com)\n~$5 or ~$6\n\n- [x] done");
  expect(markup).toContain("<p><strong>Plan</strong></p>");
  expect(markup).toMatch(
    /<a href="https:\/\/example.com" target="_blank" rel="noreferrer"[^>]*>Terms<\/a><br\/>~\$5 or ~\$6/,
  );
  expect(markup).toContain("☑ done");
});

it("shows a very long message whole, as it was written", () => {
  const text = `${"**a** ".repeat(2000)}end`;
  expect(html(text, "end")).toContain(`${text.slice(0, -3)}<mark>end</mark>`);
});
