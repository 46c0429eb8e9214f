import { Button, Group, Text } from "@mantine/core";
import { Download, FileText } from "lucide-react";
import { type ReactNode, useContext, useMemo, useState } from "react";
import { useAction } from "../../api/query";
import { ErrorMessage } from "../../ui/States";
import { download, type FileValue, sizeOf } from "./files";
import { ValueSourceContext } from "./summaries";

interface Props {
  file: FileValue;
  path: string;
  view: (held: unknown) => ReactNode;
}

/** Shows a file's name and size. `view` renders its content on request. */
export function FileView({ file, path, view }: Props) {
  const source = useContext(ValueSourceContext);
  const [opened, setOpened] = useState<{ file: FileValue; held: unknown }>();
  const mutation = useAction();
  const size = useMemo(() => sizeOf(file), [file]);
  const shown = opened?.file === file ? opened : undefined;

  const toggle = () =>
    mutation.run(async () => {
      if (shown) return setOpened(undefined);
      setOpened({ file, held: await source.contents(file, path) });
    });

  return (
    <>
      <Group gap="2px 6px" px={10} py={5}>
        <FileText size={15} aria-hidden />
        <Text span inherit fw={500} style={{ overflowWrap: "anywhere" }}>
          {file.name}
        </Text>
        <Text span size="xs" c="dimmed" mr="auto">
          {size}
        </Text>
        <Group gap={0} wrap="nowrap">
          <Button
            size="compact-xs"
            variant="subtle"
            aria-expanded={!!shown}
            loading={mutation.isPending}
            onClick={toggle}
          >
            {shown ? "Hide" : "Show"}
          </Button>
          <Button
            size="compact-xs"
            variant="subtle"
            aria-label={`Download ${file.name}`}
            leftSection={<Download size={13} />}
            onClick={() => mutation.run(async () => download(file))}
          >
            Download
          </Button>
        </Group>
      </Group>
      <ErrorMessage>{mutation.error}</ErrorMessage>
      {shown && view(shown.held)}
    </>
  );
}
