import { ActionIcon, Menu } from "@mantine/core";
import { Braces } from "lucide-react";
import { Fragment, type KeyboardEvent, useState } from "react";
import { useTask } from "../../api/hooks";
import type { Readable } from "../../contract";
import { useStep } from "../../step/find";
import { titleOf } from "../../step/kinds";
import { placeInWords } from "../../step/plain";
import { useForm } from "./context";

export interface Recast {
  label: string;
  act: () => void;
}

const SOURCES: Record<string, string> = { row: "This row", inputs: "Inputs", vars: "Variables", now: "The time" };

/** Escape closes a menu, and must not go on to close the panel that holds it. */
export const keepEscape = (event: KeyboardEvent) => event.key === "Escape" && event.stopPropagation();

interface Props {
  path: string;
  /** Absent where templates are not evaluated. */
  onPick?: (expression: string) => void;
  recasts: Recast[];
}

/** The values that a template may read at this place, nearest first. */
export function Picker({ path, onPick, recasts }: Props) {
  const { readable } = useForm();
  const [values, setValues] = useState<Readable[]>([]);
  const task = useTask();
  const rank = (source: string) => (source === "row" ? 0 : source in SOURCES ? 2 : 1);
  const all = [...new Set(values.map(({ source }) => source))];
  const sources = [0, 1, 2].flatMap((place) => {
    const ranked = all.filter((source) => rank(source) === place);
    return place === 1 ? ranked.toReversed() : ranked;
  });

  return (
    <Menu
      position="bottom-end"
      shadow="md"
      width={330}
      returnFocus={false}
      onOpen={() => onPick && task.start(async () => setValues(await readable(path)))}
    >
      <Menu.Target>
        <ActionIcon
          size="sm"
          variant="subtle"
          title="Pick a value"
          aria-label={`Pick a value for ${placeInWords(path)}`}
        >
          <Braces size={13} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown className="picker" onKeyDown={keepEscape}>
        {task.working && values.length === 0 && <Menu.Label>Looking…</Menu.Label>}
        {task.error && <Menu.Label c="var(--bad)">{task.error}</Menu.Label>}
        {sources.map((source) => (
          <Fragment key={source}>
            <Source id={source} />
            {values.map(
              ({ source: from, expression, sample }) =>
                from === source && (
                  <Menu.Item key={expression} py={4} onClick={() => onPick?.(expression)}>
                    <code>{expression}</code> <span>{sample}</span>
                  </Menu.Item>
                ),
            )}
          </Fragment>
        ))}
        {onPick && recasts.length > 0 && <Menu.Divider />}
        {recasts.map(({ label, act }) => (
          <Menu.Item key={label} py={4} fz={12.5} onClick={act}>
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

function Source({ id }: { id: string }) {
  const step = useStep(id);
  return <Menu.Label>{step ? titleOf(step) : (SOURCES[id] ?? id)}</Menu.Label>;
}
