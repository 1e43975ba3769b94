import { add, multiply, type Numeric, operator, subtract, toFloat } from "./arithmetic.ts";
import { ToolError } from "./values.ts";

/** Python's parser has the same limit on nested brackets. */
const MAX_BRACKET_DEPTH = 200;
const MAX_DEPTH = 1000;
/** This bounds the size of intermediate ints. It is far above the largest float, which the final result must fit in. */
const MAX_BITS = 65_536;
const TOKEN = /\*\*|\/\/|\d+\.?\d*|\.\d+|[^ ]/g;

/** Evaluates arithmetic as Python's `eval` would, within limits that Python does not have. */
export function evaluate(expression: string): number {
  const tokens = expression.match(TOKEN) ?? [];
  let [next, brackets, depth] = [0, 0, 0];
  const take = (...wanted: string[]) => (wanted.includes(tokens[next] ?? "") ? tokens[next++] : undefined);

  function chain(operand: () => Numeric, operators: Record<string, typeof add>): Numeric {
    let value = operand();
    for (let apply = operators[tokens[next] ?? ""]; apply; apply = operators[tokens[next] ?? ""]) {
      next++;
      value = apply(value, operand());
      if (typeof value === "bigint" && bitsOf(value) > MAX_BITS) throw tooLarge();
    }
    return value;
  }
  const terms = (): Numeric => chain(factors, { "+": add, "-": subtract });
  const factors = (): Numeric => chain(signed, { "*": multiply, "/": divide, "//": floorDivide });

  function signed(): Numeric {
    if (++depth > MAX_DEPTH) throw new ToolError("the expression is nested too deeply");
    const sign = take("+", "-");
    const base = sign ? signed() : atom();
    const value = !sign && take("**") ? power(base, signed()) : base;
    depth--;
    return sign === "-" ? -value : value;
  }

  function atom(): Numeric {
    const token = tokens[next++] ?? "";
    if (/^(?:0+|[1-9]\d{0,4299})$/.test(token)) return BigInt(token);
    if (/\d\.|\.\d/.test(token)) return Number(token);
    if (token !== "(") throw badSyntax();
    if (++brackets > MAX_BRACKET_DEPTH) throw new ToolError("too many nested parentheses");
    const value = terms();
    brackets--;
    if (!take(")")) throw badSyntax();
    return value;
  }

  const value = terms();
  if (next < tokens.length) throw badSyntax();
  return toFloat(value);
}

const divide = operator(divideInts, (a, b) => a / nonZero(b));

const floorDivide = operator(
  (a, b) => a / nonZero(b) - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n),
  // As in Python, the quotient is derived from the exact remainder, so that 1 // 0.1 is 9 and not 10.
  (a, b) => {
    const remainder = a % nonZero(b);
    const quotient = (a - remainder) / b - (remainder && remainder < 0 !== b < 0 ? 1 : 0);
    return quotient === 0 ? 0 * Math.sign(a / b) : Math.round(quotient);
  },
);

const power = operator((base, exponent) => {
  if (exponent < 0n) return floatPower(toFloat(base), toFloat(exponent));
  if (base >= -1n && base <= 1n) return base ** (exponent > 2n ? 2n - (exponent % 2n) : exponent);
  if (BigInt(bitsOf(base) - 1) * exponent > MAX_BITS) throw tooLarge();
  return base ** exponent;
}, floatPower);

function floatPower(base: number, exponent: number): number {
  if (base === 1 || (base === -1 && Math.abs(exponent) === Number.POSITIVE_INFINITY)) return 1;
  if (!Number.isFinite(base) || !Number.isFinite(exponent)) return base ** exponent;
  if (exponent < 0) nonZero(base);
  const value = base ** exponent;
  if (Number.isNaN(value)) throw new ToolError("the result is not a real number");
  if (!Number.isFinite(value)) throw tooLarge();
  // JavaScript's ** may be off in the last place, which shows in a large result.
  const exact = Math.abs(base) > 1 && Number.isInteger(base) && Number.isInteger(exponent) && exponent > 0;
  return exact ? toFloat(BigInt(base) ** BigInt(exponent)) : value;
}

/** Divides two ints with a single rounding, even when they are too large to be floats. */
function divideInts(a: bigint, b: bigint): number {
  const shift = BigInt(Math.max(0, 64 + bitsOf(b) - bitsOf(a)));
  const [top, bottom] = [(a < 0n ? -a : a) << shift, nonZero(b) < 0n ? -b : b];
  // A remainder sets the lowest bit, which then breaks what would look like a tie.
  const scaled = toFloat((top / bottom) | (top % bottom ? 1n : 0n));
  // The scaling is undone in two steps, since 2 ** shift may itself be too large for a float.
  const size = scaled / 2 ** Number(shift / 2n) / 2 ** Number(shift - shift / 2n);
  return a < 0n !== b < 0n ? -size : size;
}

function bitsOf(value: bigint): number {
  const hex = (value < 0n ? -value : value).toString(16);
  return (hex.length - 1) * 4 + 32 - Math.clz32(Number.parseInt(hex.charAt(0), 16));
}

function nonZero<T extends Numeric>(value: T): T {
  if (value) return value;
  if (Number.isNaN(value)) return value;
  throw new ToolError("division by zero");
}

const tooLarge = () => new ToolError("the result is too large");
const badSyntax = () => new ToolError("invalid syntax");
