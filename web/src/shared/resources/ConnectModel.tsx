import { Button, type ButtonProps } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Plug } from "lucide-react";
import { useState } from "react";
import { useHasRole } from "../auth/user";
import { ModelDialog } from "./ModelDialog";
import { modelsQuery } from "./queries";

interface Props extends ButtonProps {
  neededAs?: string;
  onSaved?: () => void;
}

/** A button that connects a model, wherever the user is. */
export function ConnectModel({ neededAs, onSaved, children = "Connect a model", ...look }: Props) {
  const settings = useQuery(modelsQuery).data;
  const [opened, setOpened] = useState(false);
  if (!useHasRole("admin")) return null;
  return (
    <>
      <Button w="fit-content" leftSection={<Plug size={15} />} {...look} onClick={() => setOpened(true)}>
        {children}
      </Button>
      {opened && settings && (
        <ModelDialog settings={settings} neededAs={neededAs} onSaved={onSaved} onClose={() => setOpened(false)} />
      )}
    </>
  );
}
