import { Box, Button } from "@mantine/core";
import { WifiOff } from "lucide-react";
import { type ComponentType, useEffect, useState } from "react";
import { get } from "../api/http";
import { useAction } from "../api/query";
import { Empty, ErrorMessage, Loading } from "./States";

/** A part whose code is fetched when it is first shown. React's own `lazy` holds each one back for 300 ms. */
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

/** A browser remembers a failed import until a reload, which must wait for the server or it would lose the page. */
export function NotLoaded() {
  const task = useAction();
  const reload = () => task.run(() => get("/me").then(() => location.reload()));
  return (
    <div role="alert">
      <Empty icon={WifiOff} title="This could not be loaded" action={<Button onClick={reload}>Reload the page</Button>}>
        Sayflow may have stopped, or been updated. Your work is kept.
      </Empty>
      <ErrorMessage>{task.error}</ErrorMessage>
    </div>
  );
}
