// JSON in which a whole number past 2^53, such as a long id, stays exact: it is read as a bigint and written as digits.
const { rawJSON } = JSON as { rawJSON?: (text: string) => unknown };
const MAY_HOLD_ONE = /(^|[:,[])\s*-?\d{16}/;

if (rawJSON) {
  Object.defineProperty(BigInt.prototype, "toJSON", {
    configurable: true,
    value(this: bigint) {
      return rawJSON(String(this));
    },
  });
}

function exact(_: string, value: unknown, { source = "" }: { source?: string } = {}) {
  return typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;
}

/** A reviver is slow, so it is used only where it may be needed. A browser with no `JSON.rawJSON` rounds. */
export const parseJson = (text: string) => JSON.parse(text, rawJSON && MAY_HOLD_ONE.test(text) ? exact : undefined);
