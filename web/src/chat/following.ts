import { useLayoutEffect, useRef } from "react";

const MARGIN = 16;

/** Scrolls to the newest cards, but never past the top of a new result, plan or form: those are read from their start. */
export function useFollowing(lastSeq: number, busy: boolean) {
  const scroller = useRef<HTMLDivElement>(null);
  const readUpTo = useRef<number>(null);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || lastSeq === 0) return;
    const news = [...box.querySelectorAll<HTMLElement>("[data-seq]:has(> .surface)")].filter(
      (card) => Number(card.dataset.seq) > (readUpTo.current ?? lastSeq),
    );
    const top = news[0] ? news[0].offsetTop - MARGIN : box.scrollHeight;
    box.scrollTo({ top });
    if (!busy) readUpTo.current = lastSeq;
  }, [lastSeq, busy]);

  return scroller;
}
