import { Button, Group } from "@mantine/core";
import { Link } from "wouter";
import type { Need } from "../../contract";

const PLACES: Partial<Record<Need["kind"], [label: string, href: string]>> = {
  knowledge: ["Add the knowledge base", "/knowledge"],
  connection: ["Set up the connection", "/settings"],
  secret: ["Save the secret", "/settings"],
  skill: ["See the saved skills", "/skills"],
};

/** A way to the screen that meets each kind of need. Models and placeholders are seen to in the builder itself. */
export function MeetNeeds({ needs }: { needs: Need[] }) {
  const kinds = [...new Set(needs.filter(({ optional }) => !optional).map(({ kind }) => kind))];
  const places = kinds.map((kind) => PLACES[kind]).filter((place) => place !== undefined);
  if (places.length === 0) return null;
  return (
    <Group gap={6}>
      {places.map(([label, href]) => (
        <Button key={label} size="xs" variant="light" component={Link} href={href}>
          {label}
        </Button>
      ))}
    </Group>
  );
}
