import { useLayoutEffect, useRef } from "react";

const MARGIN = 16;
const TO_READ = "[data-card]:has(> .surface), [data-card=assistant_turn]";

/** Scrolls to the newest cards, but never past the top of a new reply, result, plan or form: those are read from their start. */
export function useFollowing(lastSeq: number, loadedSeq: number, busy: boolean) {
  const scroller = useRef<HTMLDivElement>(null);
  const readUpTo = useRef(0);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || lastSeq === 0) return;
    const news = [...box.querySelectorAll<HTMLElement>(TO_READ)].filter(
      (card) => Number(card.dataset.seq) > Math.max(readUpTo.current, loadedSeq),
    );
    const top = news[0] ? news[0].offsetTop - MARGIN : box.scrollHeight;
    box.scrollTo({ top });
    if (!busy) readUpTo.current = lastSeq;
  }, [lastSeq, loadedSeq, busy]);

  return scroller;
}
