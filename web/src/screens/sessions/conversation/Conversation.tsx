import { Badge, Button, Group, Loader, Stack, VisuallyHidden } from "@mantine/core";
import { ChevronsUp, MessagesSquare } from "lucide-react";
import { memo, type RefObject } from "react";
import type { CardFrame, SessionSnapshot } from "../../../contract";
import { usePast, useSession } from "../../../shared/session/store";
import { ErrorBoundary } from "../../../ui/ErrorBoundary";
import { Empty, ErrorMessage, Loading } from "../../../ui/States";
import { useCustomTitle } from "../summary";
import { ActionBar } from "./ActionBar";
import { kindOf } from "./cards/registry";
import { groupHandEdits, HandEdits } from "./HandEdits";
import { useAutoScroll, useScrollToEnd } from "./scrolling";
import "./conversation.css";
import { flushSync } from "react-dom";
import { get } from "../../../api/http";
import { useAction } from "../../../api/query";
import { withEarlierCards } from "../../../shared/session/reducer";

export function Conversation() {
  const cards = useSession((state) => state.cards);
  const session = useSession((state) => state.session);
  const loadedSeq = useSession((state) => state.loadedSeq);
  const since = useSession((state) => state.since);
  const past = usePast();
  const scroller = useAutoScroll(cards.at(-1)?.seq ?? 0, loadedSeq, session?.busy ?? false);
  return (
    <section className="chat" aria-label="Conversation">
      <div className="chat-scroll" ref={scroller}>
        {!session && <Loading />}
        {session && cards.length === 0 && !session.busy && (
          <Empty icon={MessagesSquare} title="What do you want done?">
            A sentence or two is enough to start.
          </Empty>
        )}
        {since > 0 && <LoadEarlier scroller={scroller} />}
        {groupHandEdits(cards.filter(({ seq }) => seq >= since)).map(({ frame, edits }) =>
          edits ? (
            <HandEdits key={frame.seq} edits={edits} />
          ) : (
            <CardView
              key={frame.seq}
              frame={frame}
              reverted={frame.epoch < (session?.epoch ?? 0)}
              fresh={frame.seq > loadedSeq}
            />
          ),
        )}
        {session?.busy && <TurnProgress />}
      </div>
      <VisuallyHidden role="log" aria-live="polite" aria-label="New in the conversation">
        {cards
          .filter(({ seq }) => seq > loadedSeq)
          .map(({ seq, card }) => (
            <p key={seq}>{kindOf(card).announce(card)}</p>
          ))}
      </VisuallyHidden>
      {!past && <ActionBar />}
    </section>
  );
}

const CardView = memo(
  ({ frame: { card, seq }, reverted, fresh }: { frame: CardFrame; reverted: boolean; fresh: boolean }) => {
    const { View, voidable } = kindOf(card);
    const isVoid = reverted && voidable;
    const title = useCustomTitle();
    return (
      <article
        className="card"
        data-card={card.kind}
        data-seq={seq}
        data-void={isVoid || undefined}
        data-fresh={fresh || undefined}
      >
        {isVoid && (
          <Badge className="void-mark" color="gray" size="sm">
            From before a revert
          </Badge>
        )}
        <ErrorBoundary what="This card">
          <View
            card={title && (card.kind === "plan" || card.kind === "summary") ? { ...card, title } : card}
            seq={seq}
          />
        </ErrorBoundary>
      </article>
    );
  },
);

function TurnProgress() {
  const progress = useSession((state) => state.progress);
  const reply = useSession((state) => state.reply);
  const end = useScrollToEnd(reply);
  return (
    <Stack gap="xs" px={4} ref={end}>
      {reply && <div className="prose">{reply}</div>}
      <Group gap="xs" c="dimmed" wrap="nowrap" role="status">
        <Loader size={16} type="dots" />
        {progress || "Working…"}
      </Group>
    </Stack>
  );
}

/** Loads earlier cards and keeps the scroll position. */
function LoadEarlier({ scroller }: { scroller: RefObject<HTMLElement | null> }) {
  const mutation = useAction();

  async function load() {
    const { session, since } = useSession.getState();
    const earlier = await get<SessionSnapshot>(`/sessions/${session?.id}/moment?before=${since}`);
    const [box, now] = [scroller.current, useSession.getState()];
    if (!box || now.session?.id !== session?.id || now.since !== since) return;
    const fromEnd = box.scrollHeight - box.scrollTop;
    flushSync(() => useSession.setState(withEarlierCards(now, earlier)));
    box.scrollTop = box.scrollHeight - fromEnd;
  }

  return (
    <>
      <Button
        size="xs"
        variant="subtle"
        flex="none"
        leftSection={<ChevronsUp size={14} />}
        onClick={() => mutation.run(load)}
      >
        {mutation.isPending ? "Loading…" : "Show earlier messages"}
      </Button>
      <ErrorMessage>{mutation.error}</ErrorMessage>
    </>
  );
}
