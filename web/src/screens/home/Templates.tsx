import { ActionIcon, Badge, Group, Menu, Stack, Text, Title, UnstyledButton } from "@mantine/core";
import { Ellipsis, Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { get, put, remove } from "../../api/http";
import type { TemplateList, TemplateSummary, Workflow } from "../../contract";
import { startSession } from "../../shared/session/start";
import { KindIcon } from "../../shared/workflow/kinds";
import { TemplateNameDialog } from "../../shared/workflow/TemplateNameDialog";
import { Confirm } from "../../ui/Dialog";
import { count } from "../../ui/format";
import { ErrorMessage, Loaded } from "../../ui/States";
import "./templates.css";
import { useQuery } from "@tanstack/react-query";
import { apiQuery, refresh, useAction } from "../../api/query";

const KINDS_SHOWN = 4;
const templatesQuery = apiQuery<TemplateList>("/templates");

export function Templates() {
  const list = useQuery(templatesQuery);
  return (
    <Loaded from={list}>
      {({ own, gallery }) => (
        <>
          {own.length > 0 && (
            <TemplateGrid
              title="Your templates"
              templates={own}
              menu={(one) => <Manage template={one} onChange={() => refresh(templatesQuery)} />}
            />
          )}
          <TemplateGrid title="Template gallery" templates={gallery} />
        </>
      )}
    </Loaded>
  );
}

interface GridProps {
  title: string;
  templates: TemplateSummary[];
  menu?: (template: TemplateSummary) => ReactNode;
}

function TemplateGrid({ title, templates, menu }: GridProps) {
  const mutation = useAction();
  const open = (id: string) =>
    mutation.run(async () =>
      startSession({ kind: "open_workflow", workflow: await get<Workflow>(`/templates/${id}`) }),
    );
  return (
    <Stack component="section" gap="sm" aria-label={title}>
      <Title order={2} size="h5">
        {title}
      </Title>
      <ErrorMessage>{mutation.error}</ErrorMessage>
      <div className="templates">
        {templates.map((template) => (
          <div key={template.id} className="surface pressable template">
            <Group gap={4} mb={4}>
              {[...new Set(template.kinds)].slice(0, KINDS_SHOWN).map((kind) => (
                <span key={kind} className="tile">
                  <KindIcon kind={kind} size={14} />
                </span>
              ))}
            </Group>
            <UnstyledButton
              className="template-start"
              aria-label={`Start from ${template.title}`}
              onClick={() => open(template.id)}
            >
              <Text span size="sm" fw={600} lineClamp={2}>
                {template.title}
              </Text>
            </UnstyledButton>
            <Text fz={13} c="dimmed" lineClamp={3}>
              {template.goal}
            </Text>
            <Group justify="space-between" gap={4} mt="auto" pt={4} fz="xs" c="dimmed">
              {count(template.kinds.length, "step")} · {count(template.examples, "example")}
              {template.asks_a_model && (
                <Badge size="sm" color="gray">
                  Uses a model
                </Badge>
              )}
            </Group>
            {menu?.(template)}
          </div>
        ))}
      </div>
    </Stack>
  );
}

function Manage({ template: { id, title }, onChange }: { template: TemplateSummary; onChange: () => void }) {
  const [dialog, setDialog] = useState<"rename" | "delete">();
  const close = () => setDialog(undefined);
  return (
    <>
      <Menu position="bottom-end" shadow="md">
        <Menu.Target>
          <ActionIcon pos="absolute" top={12} right={10} variant="subtle" color="gray" aria-label={`Manage ${title}`}>
            <Ellipsis size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item leftSection={<Pencil size={14} />} onClick={() => setDialog("rename")}>
            Rename
          </Menu.Item>
          <Menu.Item leftSection={<Trash2 size={14} />} onClick={() => setDialog("delete")}>
            Delete
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {dialog === "rename" && (
        <TemplateNameDialog
          title="Rename the template"
          label="Rename"
          name={title}
          work={(name) => put(`/templates/${id}`, { title: name }).then(onChange)}
          onClose={close}
        />
      )}
      {dialog === "delete" && (
        <Confirm
          title={`Delete “${title}”?`}
          label="Delete"
          danger
          work={() => remove(`/templates/${id}`).then(onChange)}
          onClose={close}
        >
          Workflows that were started from it stay as they are.
        </Confirm>
      )}
    </>
  );
}
