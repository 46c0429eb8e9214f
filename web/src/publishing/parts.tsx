import { Button, Code, CopyButton, Text } from "@mantine/core";
import { Copy } from "lucide-react";
import type { Publication } from "../contract";
import { Section } from "../ui/Section";

export interface PartProps {
  /** The workflow's own path in the API. */
  path: string;
  publication: Publication;
}

export function Copyable({ title, text }: { title: string; text: string }) {
  return (
    <Section title={title}>
      <Code block className="prose" mah={280}>
        {text}
      </Code>
      <CopyButton value={text}>
        {({ copied, copy }) => (
          <Button size="compact-sm" variant="default" w="fit-content" leftSection={<Copy size={13} />} onClick={copy}>
            {copied ? "Copied" : "Copy"}
          </Button>
        )}
      </CopyButton>
    </Section>
  );
}

export function OnlyFromHere() {
  if (!/^(localhost|127(\.\d+){3}|\[::1\])$/.test(location.hostname)) return null;
  return (
    <Text size="sm" c="var(--warn)">
      {location.host} can be reached only from this machine. Other people and outside services cannot use it.
    </Text>
  );
}
