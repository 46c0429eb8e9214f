import { Popover, Text, TextInput, UnstyledButton } from "@mantine/core";
import { Search } from "lucide-react";
import { cloneElement, Fragment, type ReactElement, useState } from "react";
import type { StepKind } from "../../../contract";
import { reportFailure } from "../../../shared/session/edits";
import { KindIcon, kindName, titleOf } from "../../../shared/workflow/kinds";
import { humanise } from "../../../ui/format";
import { Loaded } from "../../../ui/States";
import { stopEscape } from "../panels/step/fields/ValuePicker";
import { type Kinds, useCatalogue } from "./catalogue";
import { addStep, type InsertPosition, type PaletteEntry } from "./commands";
import "./editing.css";
import { useQuery } from "@tanstack/react-query";
import { connectionsQuery } from "../../../shared/resources/queries";

const FAMILIES: Record<string, string> = { control: "Flow", outside: "Other systems", model: "Models" };

interface Props {
  place: InsertPosition;
  /** The button that opens the palette. */
  children: ReactElement<{ onClick: () => void }>;
  /** If this is given, the palette opens at once and calls it on closing. */
  onClose?: () => void;
}

export function Palette({ place, children, onClose }: Props) {
  const catalogue = useCatalogue();
  const [isOpen, setOpen] = useState(false);
  const opened = isOpen || onClose !== undefined;
  const setOpened: (opened: boolean) => void = onClose ?? setOpen;

  function add(kind: PaletteEntry, kinds: Kinds) {
    setOpened(false);
    reportFailure(addStep(kind, kinds, place));
  }

  return (
    <Popover
      opened={opened}
      onChange={setOpened}
      position="bottom-start"
      shadow="md"
      width={360}
      clickOutsideEvents={["pointerdown"]}
      trapFocus
      returnFocus
    >
      <Popover.Target>{cloneElement(children, { onClick: () => setOpened(!opened) })}</Popover.Target>
      <Popover.Dropdown p={6} onKeyDown={stopEscape}>
        <Loaded from={catalogue}>
          {(kinds) => (
            <Choices
              kinds={kinds.kinds.filter(({ kind }) => !place.edge || kind !== "fail")}
              onPick={(kind) => add(kind, kinds)}
            />
          )}
        </Loaded>
        {place.after && (
          <Text size="xs" c="dimmed" px={8} pt={6} truncate>
            It will run after “{titleOf(place.after)}”.
          </Text>
        )}
        {place.edge && (
          <Text size="xs" c="dimmed" px={8} pt={6} truncate>
            It will run just before “{titleOf(place.edge.to)}”.
          </Text>
        )}
      </Popover.Dropdown>
    </Popover>
  );
}

function Choices({ kinds, onPick }: { kinds: StepKind[]; onPick: (kind: PaletteEntry) => void }) {
  const offered = (useQuery(connectionsQuery).data?.connections ?? []).flatMap(({ name, steps }) =>
    steps.flatMap((ready) =>
      kinds
        .filter(({ kind }) => kind === ready.fields.kind)
        .map((kind) => ({ ...kind, about: ready.about, ready, from: name })),
    ),
  );
  const all: (PaletteEntry & { from?: string })[] = [...kinds.filter(({ kind }) => kind !== "placeholder"), ...offered];
  const nameOf = ({ kind, ready }: PaletteEntry) => ready?.title ?? kindName(kind);
  const groupOf = ({ family, from }: (typeof all)[number]) =>
    from ? `From ${from}` : (FAMILIES[family] ?? humanise(family));
  const [search, setSearch] = useState("");
  const has = (text: string) => text.toLowerCase().includes(search.trim().toLowerCase());
  const named = all.filter((each) => has(nameOf(each)) || has(each.from ?? each.kind));
  const found = [...new Set([...named, ...all.filter(({ about }) => has(about))])];
  return (
    <>
      <TextInput
        size="xs"
        data-autofocus
        aria-label="Find a kind of step"
        placeholder="Find a kind of step"
        leftSection={<Search size={13} />}
        value={search}
        onChange={(event) => setSearch(event.target.value)}
        onKeyDown={({ key }) => key === "Enter" && found[0] && onPick(found[0])}
      />
      <div className="palette">
        {[...new Set(found.map(groupOf))].map((group) => (
          <Fragment key={group}>
            <Text size="xs" fw={600} c="dimmed" px={8} pt={8} pb={2}>
              {group}
            </Text>
            {found.map(
              (kind) =>
                groupOf(kind) === group && (
                  <UnstyledButton
                    key={nameOf(kind)}
                    className="pressable"
                    data-kind={kind.kind}
                    onClick={() => onPick(kind)}
                  >
                    <span className="tile">
                      <KindIcon kind={kind.kind} size={15} />
                    </span>
                    <div className="grow">
                      <Text fz={13} fw={600}>
                        {nameOf(kind)}
                      </Text>
                      <Text size="xs" c="dimmed" lineClamp={2}>
                        {kind.about.replaceAll("`", "")}
                      </Text>
                    </div>
                  </UnstyledButton>
                ),
            )}
          </Fragment>
        ))}
        {found.length === 0 && (
          <Text size="sm" c="dimmed" p="sm">
            No kind of step matches. You can also say in the chat what you need.
          </Text>
        )}
      </div>
    </>
  );
}
