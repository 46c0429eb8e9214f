import { Button, Group, Text } from "@mantine/core";
import { Download } from "lucide-react";
import { type ReactNode, useContext, useState } from "react";
import { useAction } from "../../api/query";
import type { Summary } from "../../contract";
import { count } from "../../ui/format";
import { ErrorMessage } from "../../ui/States";
import { FileView } from "./FileView";
import { formatBytes, isFile } from "./files";
import { isRows } from "./json";
import { MAX_INLINE_BYTES, useFullValue, ValueSourceContext } from "./summaries";

const MORE = { text: 20_000, list: 500, object: 100 };
const MAX_SHOWN_BYTES = 70_000_000;

interface Props {
  summary: Summary;
  path: string;
  view: (value: unknown) => ReactNode;
}

/** Shows a value that arrived as a summary. A small one is fetched whole, and a large one only in part. */
export function LargeView({ summary, path, view }: Props) {
  const { type, length, size, preview } = summary;
  const source = useContext(ValueSourceContext);
  const [asked, setAsked] = useState(false);
  const all = useFullValue(summary, path, asked);
  const [start, setStart] = useState<unknown>();
  const mutation = useAction();
  if (isFile(all.data)) return <FileView file={all.data} path={path} view={view} open={asked} />;
  if (all.data && summary.has_files) return view(all.data);

  const isTable = type === "list" && isRows(preview);
  const noun = { text: "character", list: isTable ? "row" : "item", object: "field", file: "byte" }[type];
  const about = type === "file" ? `${summary.name} · ${formatBytes(length)}` : count(length, noun);
  const more =
    type === "file" || summary.has_files ? 0 : Math.min(MORE[type], Math.floor((length * MAX_INLINE_BYTES) / size));
  const showMore = () => mutation.run(async () => setStart(await source.read(summary, path, more)));
  const showAll = () => (all.isError ? all.refetch() : setAsked(true));
  const other = { text: "", file: "", list: " JSON", object: " JSON" }[type];
  const forms = { ...(isTable && { csv: " CSV", xlsx: " XLSX" }), file: other };
  const shown = all.data ?? start ?? preview;
  return (
    <>
      {shown !== "" && view(shown)}
      <Group gap="2px 0" px={10} py={5} className="value-about">
        <Text span size="xs" c="dimmed" mr="auto" style={{ overflowWrap: "anywhere" }}>
          {all.data || shown === "" ? about : `The start of ${about}`}
        </Text>
        {(summary.has_files || (type === "file" && size <= MAX_SHOWN_BYTES)) && (
          <Button size="compact-xs" variant="subtle" loading={all.isFetching} onClick={showAll}>
            {type === "file" ? "Show" : "Show the files"}
          </Button>
        )}
        {size > MAX_INLINE_BYTES && more > 0 && start === undefined && (
          <Button size="compact-xs" variant="subtle" loading={mutation.isPending} onClick={showMore}>
            Show more
          </Button>
        )}
        {Object.entries(forms).map(([form, label]) => (
          <Button
            key={form}
            component="a"
            href={source.link(summary, path, form)}
            size="compact-xs"
            variant="subtle"
            leftSection={<Download size={13} />}
          >
            Download{label}
          </Button>
        ))}
      </Group>
      <ErrorMessage>{mutation.error ?? all.error?.message}</ErrorMessage>
    </>
  );
}
