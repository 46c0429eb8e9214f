import { Button, Code, CopyButton } from "@mantine/core";
import { Copy } from "lucide-react";
import { Section } from "./Section";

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
