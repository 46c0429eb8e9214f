import { useLayoutEffect, useRef } from "react";

const MARGIN = 16;
const READABLE_CARDS = "[data-card]:has(> .surface), [data-card=assistant_turn]";

/** Scrolls to the newest cards, but stops at the top of a new reply, result, plan or form. */
export function useAutoScroll(lastSeq: number, loadedSeq: number, busy: boolean) {
  const scroller = useRef<HTMLDivElement>(null);
  const readUpTo = useRef(0);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || lastSeq === 0) return;
    const newCards = [...box.querySelectorAll<HTMLElement>(READABLE_CARDS)].filter(
      (card) => Number(card.dataset.seq) > Math.max(readUpTo.current, loadedSeq),
    );
    const top = newCards[0] ? newCards[0].offsetTop - MARGIN : box.scrollHeight;
    box.scrollTo({ top });
    if (!busy) readUpTo.current = lastSeq;
  }, [lastSeq, loadedSeq, busy]);

  return scroller;
}

const NEAR_THE_END = 120;

/** Follows a streaming reply, unless the user has scrolled away from it. */
export function useScrollToEnd(text: string) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const box = element.current?.parentElement;
    if (text && box && box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_THE_END)
      box.scrollTop = box.scrollHeight;
  }, [text]);
  return element;
}
