import { Text, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { MAX_TITLE_LENGTH } from "../../contract";
import { Confirm } from "../../ui/Dialog";

interface Props {
  title: string;
  label: string;
  name: string;
  work: (name: string) => Promise<unknown>;
  onClose: () => void;
  children?: ReactNode;
}

/** Asks what a template is to be called. */
export function TemplateNameDialog({ name: suggested, work, children, ...dialog }: Props) {
  const [name, setName] = useState(suggested);

  function submit() {
    if (!name.trim()) throw new Error("Give the template a name.");
    return work(name);
  }

  return (
    <Confirm {...dialog} work={submit}>
      {children && <Text size="sm">{children}</Text>}
      <TextInput
        label="Name"
        data-autofocus
        maxLength={MAX_TITLE_LENGTH}
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
    </Confirm>
  );
}
