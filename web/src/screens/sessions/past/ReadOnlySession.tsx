import { ActionIcon, Badge, Group, Slider, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { type ReactNode, useLayoutEffect, useMemo } from "react";
import type { SessionSnapshot } from "../../../contract";
import { stateAtTurn } from "../../../shared/session/reducer";
import { CLOSED, useSession } from "../../../shared/session/store";
import { showPane, useView } from "../../../shared/session/view";
import { Phases } from "../../../shared/workflow/Phases";
import { HomeLink, SchemeToggle } from "../../../ui/Page";
import { PaneSwitch, SessionLayout } from "../SessionLayout";
import "../session.css";
import "./past.css";
import { ChevronLeft, ChevronRight } from "lucide-react";

interface Props {
  title: string;
  snapshot: SessionSnapshot;
  /** The turn to show. It defaults to the last one. */
  turn?: number;
  /** Where the slider is while another turn is being fetched. */
  wanted?: number;
  onTurn: (turn: number) => void;
  /** The turn to mark on the slider. */
  marked?: number;
  exitButton: ReactNode;
  children?: ReactNode;
}

/** Shows the conversation and canvas as they were after a turn. Nothing can be sent from here. */
export function ReadOnlySession({
  title,
  snapshot,
  turn = snapshot.last_turn,
  wanted = turn,
  onTurn,
  marked,
  exitButton,
  children,
}: Props) {
  const state = useMemo(() => ({ ...stateAtTurn(snapshot.frames, turn), since: snapshot.since }), [snapshot, turn]);
  const pane = useView((view) => view.pane);
  useDocumentTitle(`${title} · Sayflow`);

  useLayoutEffect(() => {
    showPane("chat");
    return () => useSession.setState(CLOSED);
  }, []);
  useLayoutEffect(() => {
    useSession.setState({ ...CLOSED, ...state, loadedSeq: state.seq, past: true });
  }, [state]);

  return (
    <div className="builder past" data-pane={pane}>
      <header className="top-bar builder-bar">
        <Group gap={10} wrap="nowrap" miw={0}>
          <HomeLink />
          <Title fz={15} lineClamp={1}>
            {title}
          </Title>
        </Group>
        <Phases current={state.session?.phase} />
        <Badge className="builder-status" color="yellow">
          Read-only
        </Badge>
        <Group className="builder-tools">
          <SchemeToggle />
        </Group>
        <PaneSwitch />
      </header>
      <SessionLayout />
      <footer className="time-bar">
        {children}
        <Group gap="md">
          <TurnSlider turn={wanted} shown={turn} last={snapshot.last_turn} marked={marked} onTurn={onTurn} />
          {exitButton}
        </Group>
      </footer>
    </div>
  );
}

interface TurnSliderProps {
  turn: number;
  /** The turn on screen, which lags behind `turn` while that loads. */
  shown: number;
  last: number;
  marked?: number;
  onTurn: (turn: number) => void;
}

function TurnSlider({ turn, shown, last, marked, onTurn }: TurnSliderProps) {
  return (
    <Group gap="xs" wrap="nowrap" flex="1 1 320px">
      <ActionIcon variant="default" aria-label="Earlier" disabled={turn === 0} onClick={() => onTurn(turn - 1)}>
        <ChevronLeft size={16} />
      </ActionIcon>
      <ActionIcon variant="default" aria-label="Later" disabled={turn === last} onClick={() => onTurn(turn + 1)}>
        <ChevronRight size={16} />
      </ActionIcon>
      <Slider
        flex={1}
        min={0}
        max={Math.max(last, 1)}
        disabled={last === 0}
        value={turn}
        onChange={onTurn}
        label={null}
        thumbLabel="Turn"
        marks={marked === undefined ? [] : [{ value: marked }]}
      />
      <Text size="sm" fw={500} className="turn-count" role="status">
        {shown === 0 ? "The start" : `Turn ${shown} of ${last}`}
      </Text>
    </Group>
  );
}
