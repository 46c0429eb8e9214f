import { Badge, Group, Loader, Stack, VisuallyHidden } from "@mantine/core";
import { MessagesSquare } from "lucide-react";
import { memo } from "react";
import { useGivenTitle } from "../builder/summary";
import { kindOf } from "../cards/registry";
import type { CardFrame } from "../contract";
import { foldHandEdits } from "../editing/folding";
import { HandEdits } from "../editing/HandEdits";
import { usePast, useSession } from "../session/store";
import { Boundary } from "../ui/Boundary";
import { Empty, Loading } from "../ui/States";
import { Dock } from "./Dock";
import { Earlier } from "./Earlier";
import { useFollowing, useInSight } from "./following";
import "./chat.css";

export function Chat() {
  const cards = useSession((state) => state.cards);
  const session = useSession((state) => state.session);
  const loadedSeq = useSession((state) => state.loadedSeq);
  const since = useSession((state) => state.since);
  const past = usePast();
  const scroller = useFollowing(cards.at(-1)?.seq ?? 0, loadedSeq, session?.busy ?? false);
  return (
    <section className="chat" aria-label="Conversation">
      <div className="chat-scroll" ref={scroller}>
        {!session && <Loading />}
        {session && cards.length === 0 && !session.busy && (
          <Empty icon={MessagesSquare} title="What do you want done?">
            A sentence or two is enough to start.
          </Empty>
        )}
        {since > 0 && <Earlier scroller={scroller} />}
        {foldHandEdits(cards.filter(({ seq }) => seq >= since)).map(({ frame, edits }) =>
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
        {session?.busy && <Activity />}
      </div>
      <VisuallyHidden role="log" aria-live="polite" aria-label="New in the conversation">
        {cards
          .filter(({ seq }) => seq > loadedSeq)
          .map(({ seq, card }) => (
            <p key={seq}>{kindOf(card).announce(card)}</p>
          ))}
      </VisuallyHidden>
      {!past && <Dock />}
    </section>
  );
}

const CardView = memo(
  ({ frame: { card, seq }, reverted, fresh }: { frame: CardFrame; reverted: boolean; fresh: boolean }) => {
    const { View, voidable } = kindOf(card);
    const isVoid = reverted && voidable;
    const title = useGivenTitle();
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
        <Boundary what="This card">
          <View
            card={title && (card.kind === "plan" || card.kind === "summary") ? { ...card, title } : card}
            seq={seq}
          />
        </Boundary>
      </article>
    );
  },
);

function Activity() {
  const progress = useSession((state) => state.progress);
  const reply = useSession((state) => state.reply);
  const end = useInSight(reply);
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
