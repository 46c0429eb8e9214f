import { Button, Code, CopyButton, List, Stack, Text } from "@mantine/core";
import { Copy } from "lucide-react";
import type { ReactNode } from "react";

export function Section({ title, color = "dimmed", children }: { title: string; color?: string; children: ReactNode }) {
  return (
    <Stack gap={5} miw={0} role="group" aria-label={title}>
      <Text size="xs" fw={600} c={color}>
        {title}
      </Text>
      {children}
    </Stack>
  );
}

/** A titled list, absent when it is empty. */
export function BulletList({ title, items, color }: { title: string; items: ReactNode[]; color?: string }) {
  if (items.length === 0) return null;
  return (
    <Section title={title} color={color}>
      <List size="sm" spacing={2}>
        {items.map((item, index) => (
          <List.Item key={index}>{item}</List.Item>
        ))}
      </List>
    </Section>
  );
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
