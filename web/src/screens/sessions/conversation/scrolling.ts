import { useLayoutEffect, useRef } from "react";

const MARGIN = 16;
const TO_READ = "[data-card]:has(> .surface), [data-card=assistant_turn]";

/** Scrolls to the newest cards, but never past the top of a new reply, result, plan or form: those are read from their start. */
export function useAutoScroll(lastSeq: number, loadedSeq: number, busy: boolean) {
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

const NEAR_THE_END = 120;

/** Keeps the end of a growing reply in sight, unless the user has scrolled away from it. */
export function useScrollToEnd(text: string) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const box = element.current?.parentElement;
    if (text && box && box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_THE_END)
      box.scrollTop = box.scrollHeight;
  }, [text]);
  return element;
}
