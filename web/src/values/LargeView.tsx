import { Button, Group, Text } from "@mantine/core";
import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useFetched, useTask } from "../api/hooks";
import { get } from "../api/http";
import { apiAddress } from "../api/pageKey";
import type { Summary } from "../contract";
import { Problem } from "../ui/States";
import { count } from "../ui/words";
import { inBytes } from "./files";
import { EASY_BYTES, pathOf } from "./summaries";
import { isRows } from "./tables";

const MORE = { text: 20_000, list: 500, object: 100 };

interface Props {
  summary: Summary;
  /** For what is downloaded. */
  name: string;
  view: (value: unknown) => ReactNode;
}

/** A value that came as a summary. A modest one is fetched; of any other, only its start. */
export function LargeView({ summary, name, view }: Props) {
  const { type, length, size, preview } = summary;
  const all = useFetched<unknown>(size <= EASY_BYTES ? pathOf(summary) : null);
  const [start, setStart] = useState<unknown>();
  const task = useTask();
  if (type === "file" && all.data) return view(all.data);

  const isTable = type === "list" && isRows(preview);
  const noun = { text: "character", list: isTable ? "row" : "item", object: "field", file: "byte" }[type];
  const about = type === "file" ? `${summary.name} · ${inBytes(length)}` : count(length, noun);
  const more = type === "file" ? 0 : Math.min(MORE[type], Math.floor((length * EASY_BYTES) / size));
  const showMore = () => task.start(async () => setStart(await get(`${pathOf(summary)}?first=${more}`)));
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
        {size > EASY_BYTES && more > 0 && start === undefined && (
          <Button size="compact-xs" variant="subtle" loading={task.working} onClick={showMore}>
            Show more
          </Button>
        )}
        {Object.entries(forms).map(([form, label]) => (
          <Button
            key={form}
            component="a"
            href={apiAddress(`${pathOf(summary)}/${form}?name=${encodeURIComponent(name)}`)}
            size="compact-xs"
            variant="subtle"
            leftSection={<Download size={13} />}
          >
            Download{label}
          </Button>
        ))}
      </Group>
      <Problem>{task.error ?? all.error}</Problem>
    </>
  );
}
