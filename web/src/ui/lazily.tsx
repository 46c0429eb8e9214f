import { type ComponentType, useEffect, useState } from "react";
import { Problem } from "./States";

/** A screen whose code is fetched when it is first shown. React's own `lazy` holds each one back for 300 ms. */
export function lazily<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  let Screen: ComponentType<Props> | undefined;
  const preload = async () => {
    Screen = await load();
  };

  function Lazily(props: Props) {
    const [outcome, setOutcome] = useState<"loaded" | "failed">();
    useEffect(() => {
      preload().then(
        () => setOutcome("loaded"),
        () => setOutcome("failed"),
      );
    }, []);
    if (Screen) return <Screen {...props} />;
    return (
      <Problem retry={() => location.reload()}>
        {outcome === "failed" && "This screen could not be loaded. Sayflow may have stopped, or been updated."}
      </Problem>
    );
  }
  return Object.assign(Lazily, { preload: () => preload().catch(() => {}) });
}
