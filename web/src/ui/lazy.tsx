import { Box, Button } from "@mantine/core";
import { WifiOff } from "lucide-react";
import { type ComponentType, useEffect, useState } from "react";
import { get } from "../api/http";
import { useAction } from "../api/query";
import { Empty, ErrorMessage, Loading } from "./States";

/** Loads a component's code when it is first shown. React's own `lazy` would delay each one by 300 ms. */
export function lazyComponent<Props extends object>(load: () => Promise<ComponentType<Props>>, Failed = NotLoaded) {
  let Part: ComponentType<Props> | undefined;
  const preload = async () => {
    Part = await load();
  };

  function Lazy(props: Props) {
    const [outcome, setOutcome] = useState<"loaded" | "failed">();
    useEffect(() => {
      preload().then(
        () => setOutcome("loaded"),
        () => setOutcome("failed"),
      );
    }, []);
    if (Part) return <Part {...props} />;
    if (outcome === "failed") return <Failed />;
    return (
      <Box className="unhurried" maw={860} mx="auto" p="xl">
        <Loading />
      </Box>
    );
  }
  return Object.assign(Lazy, { preload: () => preload().catch(() => {}) });
}

/**
 * Browsers cache a failed import until a reload. This checks that the server is up first, or the page would be lost.
 */
export function NotLoaded() {
  const mutation = useAction();
  const reload = () => mutation.run(() => get("/me").then(() => location.reload()));
  return (
    <div role="alert">
      <Empty icon={WifiOff} title="This could not be loaded" action={<Button onClick={reload}>Reload the page</Button>}>
        Sayflow may have stopped, or been updated. Your work is kept.
      </Empty>
      <ErrorMessage>{mutation.error}</ErrorMessage>
    </div>
  );
}
