import { Badge, Group, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { type ReactNode, useLayoutEffect, useMemo } from "react";
import { Panes } from "../builder/Panes";
import { Phases } from "../builder/Phases";
import { showPane, useView } from "../builder/view";
import { Workbench } from "../builder/Workbench";
import { CLOSED, useSession } from "../session/store";
import type { StoredFrame } from "../types";
import { HomeLink, SchemeToggle } from "../ui/Page";
import { momentsOf } from "./moments";
import { TimeSlider } from "./TimeSlider";
import "../builder/builder.css";
import "./replay.css";

interface Props {
  title: string;
  frames: StoredFrame[];
  /** Absent for the last one. */
  turn?: number;
  onTurn: (turn: number) => void;
  /** The turn to mark on the slider. */
  marked?: number;
  wayBack: ReactNode;
  children?: ReactNode;
}

/** The builder's own chat and canvas, shown as a turn left them. Nothing can be sent from here. */
export function Past({ title, frames, turn, onTurn, marked, wayBack, children }: Props) {
  const moments = useMemo(() => momentsOf(frames), [frames]);
  const moment = moments.find((one) => one.turn === turn) ?? moments.at(-1);
  const pane = useView((view) => view.pane);
  useDocumentTitle(`${title} · Sayflow`);

  useLayoutEffect(() => {
    showPane("chat");
    return () => useSession.setState(CLOSED);
  }, []);
  useLayoutEffect(() => {
    useSession.setState({ ...CLOSED, ...moment?.timeline, loadedSeq: moment?.timeline.seq ?? 0, past: true });
  }, [moment]);

  return (
    <div className="builder past" data-pane={pane}>
      <header className="top-bar builder-bar">
        <Group gap={10} wrap="nowrap" miw={0}>
          <HomeLink />
          <Title fz={15} lineClamp={1}>
            {title}
          </Title>
        </Group>
        <Phases current={moment?.timeline.session?.phase} />
        <Badge className="builder-status" color="yellow">
          Read-only
        </Badge>
        <Group className="builder-tools">
          <SchemeToggle />
        </Group>
        <Panes />
      </header>
      <Workbench />
      <footer className="time-bar">
        {children}
        <Group gap="md">
          <TimeSlider turn={moment?.turn ?? 0} last={moments.at(-1)?.turn ?? 0} marked={marked} onTurn={onTurn} />
          {wayBack}
        </Group>
      </footer>
    </div>
  );
}
