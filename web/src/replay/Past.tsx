import { Badge, Group, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { type ReactNode, useLayoutEffect, useMemo } from "react";
import { Panes } from "../builder/Panes";
import { Phases } from "../builder/Phases";
import { showPane, useView } from "../builder/view";
import { Workbench } from "../builder/Workbench";
import type { Moment } from "../contract";
import { CLOSED, useSession } from "../session/store";
import { HomeLink, SchemeToggle } from "../ui/Page";
import { timelineAt } from "./moments";
import { TimeSlider } from "./TimeSlider";
import "../builder/builder.css";
import "./replay.css";

interface Props {
  title: string;
  moment: Moment;
  /** The turn to show; absent for the last one. */
  turn?: number;
  /** Where the slider is while another turn is being fetched. */
  wanted?: number;
  onTurn: (turn: number) => void;
  /** The turn to mark on the slider. */
  marked?: number;
  wayBack: ReactNode;
  children?: ReactNode;
}

/** The builder's own chat and canvas, shown as a turn left them. Nothing can be sent from here. */
export function Past({
  title,
  moment,
  turn = moment.last_turn,
  wanted = turn,
  onTurn,
  marked,
  wayBack,
  children,
}: Props) {
  const timeline = useMemo(() => ({ ...timelineAt(moment.frames, turn), since: moment.since }), [moment, turn]);
  const pane = useView((view) => view.pane);
  useDocumentTitle(`${title} · Sayflow`);

  useLayoutEffect(() => {
    showPane("chat");
    return () => useSession.setState(CLOSED);
  }, []);
  useLayoutEffect(() => {
    useSession.setState({ ...CLOSED, ...timeline, loadedSeq: timeline.seq, past: true });
  }, [timeline]);

  return (
    <div className="builder past" data-pane={pane}>
      <header className="top-bar builder-bar">
        <Group gap={10} wrap="nowrap" miw={0}>
          <HomeLink />
          <Title fz={15} lineClamp={1}>
            {title}
          </Title>
        </Group>
        <Phases current={timeline.session?.phase} />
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
          <TimeSlider turn={wanted} shown={turn} last={moment.last_turn} marked={marked} onTurn={onTurn} />
          {wayBack}
        </Group>
      </footer>
    </div>
  );
}
