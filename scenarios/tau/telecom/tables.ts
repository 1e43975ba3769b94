import { dumps } from "../python/json.ts";
import { asDict, asList, asText, at, type Value } from "../python/values.ts";
import { inField } from "../shapes.ts";
import type { DatasetContent } from "../wire.ts";
import { PHONE_ID, PHONE_SHAPE, PHONE_TABLE } from "./phone-record.ts";
import { CARRIER_SHAPES, idField } from "./records.ts";

/**
 * Builds a data set's tables from the carrier's five lists and the phone's record. For invalid data, it throws a
 * ToolError that says where the fault is.
 */
export function telecomTables(carrier: Value, phone: Value): DatasetContent["tables"] {
  const rows = Object.entries(CARRIER_SHAPES).map(([table, shape]) => {
    const records = inField(table, () => asList(asDict(carrier).get(table) ?? []));
    return [
      table,
      records.map((record, index) =>
        inField(`${table}[${index}]`, () => [asText(at(record, idField(table))), dumps(shape(record))]),
      ),
    ];
  });
  return { ...Object.fromEntries(rows), [PHONE_TABLE]: [[PHONE_ID, dumps(PHONE_SHAPE(phone))]] };
}
