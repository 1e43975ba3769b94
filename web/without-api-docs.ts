import { type ESTree, type Plugin, Visitor } from "vite";

const SCHEMA_METHODS = ["describe", "meta"];
const ROUTE_FIELDS = ["summary", "access", "body", "query"];

/**
 * Leaves out of a page what only the lab and its OpenAPI document need: the descriptions of schemas, and what a route
 * takes. None of it changes which replies are accepted, and each description would copy its schema as the page starts.
 */
export function withoutApiDocs(): Plugin {
  return {
    name: "without-api-docs",
    transform: {
      filter: { id: /\/core\/protocol\/|\/wire\.ts$/ },
      handler(code) {
        const chars = code.split("");
        const blank = (start: number, end: number) => chars.fill(" ", start, end);
        new Visitor({
          CallExpression({ callee, end }) {
            if (callee.type === "MemberExpression" && SCHEMA_METHODS.includes(nameOf(callee.property)))
              blank(code.lastIndexOf(".", callee.property.start), end);
          },
          ObjectExpression({ properties }) {
            const keys = properties.map((property) => (property.type === "Property" ? nameOf(property.key) : ""));
            if (!(keys.includes("path") && keys.includes("reply"))) return;
            for (const [index, { start, end }] of properties.entries())
              if (ROUTE_FIELDS.includes(keys[index] ?? "")) blank(start, properties[index + 1]?.start ?? end);
          },
        }).visit(this.parse(code));
        return chars.join("");
      },
    },
  };
}

function nameOf(node: ESTree.Node): string {
  return node.type === "Identifier" ? node.name : "";
}
