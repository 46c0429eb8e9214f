import { Button, Text } from "@mantine/core";
import { createContext, type ReactNode, useContext, useState } from "react";
import type { JsonObject } from "../../types";
import { count, humanise } from "../../ui/format";
import { FileView } from "./FileView";
import { isFile } from "./files";
import { columnsOf, isFlatRows, isObject, itemPath, memberPath } from "./json";
import { LargeView } from "./LargeView";
import { isSummary } from "./summaries";
import "./values.css";

const FIRST_ROWS = 8;
const MORE_ROWS = 100;
const LONGEST_TEXT = 20_000;

/** The paths to mark as different, for every value shown inside. */
export const MismatchContext = createContext<ReadonlySet<string>>(new Set());

/** Any JSON value, as people read it: rows as a table, an object as named lines. */
export function ValueView({ value, path = "" }: { value: unknown; path?: string }) {
  const marked = useContext(MismatchContext).has(path);
  return (
    <div className="value" data-differs={marked || undefined}>
      <Content value={value} path={path} marked={marked} />
    </div>
  );
}

function Content({ value, path, marked }: { value: unknown; path: string; marked: boolean }): ReactNode {
  if (isFile(value))
    return <FileView file={value} path={path} view={(held) => <ValueView value={held} path={path} />} />;
  if (isSummary(value)) {
    const view = (held: unknown) => <ValueView value={held} path={path} />;
    return <LargeView key={value.$summary.id} summary={value.$summary} path={path} view={view} />;
  }
  if (Array.isArray(value) && value.length > 0 && value.every(isFile)) return <Files files={value} path={path} />;
  if (Array.isArray(value)) return value.length ? <Grid rows={value} path={path} /> : <Faint>empty list</Faint>;
  if (isObject(value)) return Object.keys(value).length ? <Fields fields={value} path={path} /> : <Faint>empty</Faint>;
  if (value === undefined) return <Faint>missing</Faint>;
  if (value === null) return <Faint>blank</Faint>;
  if (value === "") return <Faint>empty text</Faint>;

  const text = String(value);
  const Tag = marked ? "mark" : "span";
  return (
    <Tag className={text.includes("\n") ? "value-lines" : "value-word"}>
      {text.slice(0, LONGEST_TEXT)}
      {text.length > LONGEST_TEXT && <Faint> and {count(text.length - LONGEST_TEXT, "more character")}</Faint>}
    </Tag>
  );
}

const Faint = ({ children }: { children: ReactNode }) => (
  <Text span inherit c="dimmed" fs="italic" className="value-word">
    {children}
  </Text>
);

function Fields({ fields, path }: { fields: JsonObject; path: string }) {
  const [shown, setShown] = useState(MORE_ROWS);
  const keys = Object.keys(fields);
  return (
    <>
      <dl className="value-fields">
        {keys.slice(0, shown).map((key) => (
          <div key={key}>
            <dt>{key.startsWith("$") ? humanise(key.slice(1)) : key}</dt>
            <dd>
              <ValueView value={fields[key]} path={memberPath(path, key)} />
            </dd>
          </div>
        ))}
      </dl>
      <More shown={shown} of={keys.length} noun="field" onMore={setShown} />
    </>
  );
}

function Files({ files, path }: { files: unknown[]; path: string }) {
  const [shown, setShown] = useState(FIRST_ROWS);
  return (
    <>
      <div className="value-files">
        {files.slice(0, shown).map((file, index) => (
          <ValueView key={index} value={file} path={itemPath(path, index)} />
        ))}
      </div>
      <More shown={shown} of={files.length} noun="file" onMore={setShown} />
    </>
  );
}

/** Shows a table or a list. It inspects only a few rows beyond those shown, because there may be a million. */
function Grid({ rows, path }: { rows: unknown[]; path: string }) {
  const marks = useContext(MismatchContext);
  const [shown, setShown] = useState(FIRST_ROWS);
  const seen = rows.slice(0, shown + MORE_ROWS);
  const columns = isFlatRows(seen) && !seen.some((row) => isFile(row) || isSummary(row)) ? columnsOf(seen) : undefined;
  const numeric = (column: string) =>
    seen.some((row) => ["number", "bigint"].includes(typeof (row as JsonObject)[column])) || undefined;
  const numbers = columns?.map(numeric);
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table must scroll by keyboard */}
      <div className="value-table" tabIndex={0}>
        <table>
          {columns && (
            <thead>
              <tr>
                {columns.map((column, place) => (
                  <th key={column} scope="col" data-number={numbers?.[place]}>
                    {column}
                  </th>
                ))}
              </tr>
            </thead>
          )}
          <tbody>
            {rows.slice(0, shown).map((row, index) => (
              <tr key={index} data-differs={marks.has(itemPath(path, index)) || undefined}>
                {columns?.map((column, place) => (
                  <td key={column} data-number={numbers?.[place]}>
                    <ValueView value={(row as JsonObject)[column]} path={memberPath(itemPath(path, index), column)} />
                  </td>
                )) ?? (
                  <td>
                    <ValueView value={row} path={itemPath(path, index)} />
                  </td>
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <More shown={shown} of={rows.length} noun="row" onMore={setShown} />
    </>
  );
}

const More = ({ shown, of, noun, onMore }: { shown: number; of: number; noun: string; onMore: (to: number) => void }) =>
  of > shown && (
    <Button variant="subtle" size="compact-xs" m={4} onClick={() => onMore(shown + MORE_ROWS)}>
      Show more ({shown} of {count(of, noun)})
    </Button>
  );
