import { ActionIcon, Menu } from "@mantine/core";
import { Braces } from "lucide-react";
import { Fragment, type KeyboardEvent, useState } from "react";
import { useAction } from "../../../../../api/query";
import type { ScopeValue } from "../../../../../contract";
import { describePath } from "../../../../../shared/workflow/describe";
import { titleOf } from "../../../../../shared/workflow/kinds";
import { useStep } from "../../../../../shared/workflow/steps";
import { useForm } from "./context";

export interface Conversion {
  label: string;
  act: () => void;
}

const SOURCES: Record<string, string> = { row: "This row", inputs: "Inputs", vars: "Variables", now: "The time" };

/** Stops an Escape that closes a menu from also closing the panel. */
export const stopEscape = (event: KeyboardEvent) => event.key === "Escape" && event.stopPropagation();

interface Props {
  path: string;
  /** Absent where templates are not evaluated. */
  onPick?: (expression: string) => void;
  conversions: Conversion[];
}

/** A menu of the values that a template can read here, nearest first. */
export function ValuePicker({ path, onPick, conversions }: Props) {
  const { readable } = useForm();
  const [values, setValues] = useState<ScopeValue[]>([]);
  const mutation = useAction();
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
      onOpen={() => onPick && mutation.run(async () => setValues(await readable(path)))}
    >
      <Menu.Target>
        <ActionIcon
          size="sm"
          variant="subtle"
          title="Pick a value"
          aria-label={`Pick a value for ${describePath(path)}`}
        >
          <Braces size={13} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown className="picker" onKeyDown={stopEscape}>
        {mutation.isPending && values.length === 0 && <Menu.Label>Looking…</Menu.Label>}
        {mutation.error && <Menu.Label c="var(--bad)">{mutation.error}</Menu.Label>}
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
        {onPick && conversions.length > 0 && <Menu.Divider />}
        {conversions.map(({ label, act }) => (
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
