import { Stack, Title } from "@mantine/core";
import { Page } from "../ui/Page";
import { PolicySettings } from "./PolicySettings";

/** A new group of settings is one line here. */
const GROUPS = [{ title: "Repairs and skills", Content: PolicySettings }];

export function SettingsScreen() {
  return (
    <Page title="Settings">
      <Stack gap="lg">
        <Title size="h2">Settings</Title>
        {GROUPS.map(({ title, Content }) => (
          <Stack key={title} component="section" className="surface" p="lg">
            <Title order={2} size="h5">
              {title}
            </Title>
            <Content />
          </Stack>
        ))}
      </Stack>
    </Page>
  );
}
