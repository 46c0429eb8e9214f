import { Anchor, Button, Group, Stack, Title } from "@mantine/core";
import { ScrollText } from "lucide-react";
import { Link } from "wouter";
import { RequireRole } from "../../shared/auth/user";
import { Page } from "../../ui/Page";
import { AuditSettings } from "./AuditSettings";
import { ConnectionSettings } from "./ConnectionSettings";
import { ExtraSettings } from "./ExtraSettings";
import { ModelsSettings } from "./ModelsSettings";
import { PolicySettings } from "./PolicySettings";
import { RetentionSettings } from "./RetentionSettings";
import { SecretSettings } from "./SecretSettings";

/** A new group of settings is one line here. */
const GROUPS = [
  { title: "Models", Content: ModelsSettings },
  { title: "Connections", Content: ConnectionSettings },
  { title: "Secrets", Content: SecretSettings },
  { title: "Extras", Content: ExtraSettings },
  { title: "Audited resources", Content: AuditSettings },
  { title: "Policy", Content: PolicySettings },
  { title: "Old runs", Content: RetentionSettings },
];

export function SettingsScreen() {
  return (
    <Page title="Settings">
      <Stack gap="lg">
        <Group justify="space-between">
          <Title size="h2">Settings</Title>
          <RequireRole from="admin">
            <Button component={Link} href="/audit" variant="default" leftSection={<ScrollText size={15} />}>
              Audit log
            </Button>
          </RequireRole>
        </Group>
        <RequireRole from="admin" to="see and change the settings">
          {GROUPS.map(({ title, Content }) => (
            <Stack key={title} component="section" className="surface" p="lg" aria-label={title}>
              <Title order={2} size="h5">
                {title}
              </Title>
              <Content />
            </Stack>
          ))}
        </RequireRole>
        <Anchor href="/licences.txt" size="xs" c="dimmed" ta="center">
          Licences of this page's font and libraries
        </Anchor>
      </Stack>
    </Page>
  );
}
