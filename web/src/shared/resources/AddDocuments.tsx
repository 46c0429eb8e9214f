import { Alert, Button, Group, Progress, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { CircleStop, Upload } from "lucide-react";
import { useRef, useState } from "react";
import { messageOf, uploadWithProgress } from "../../api/http";
import { type AddDocumentRequest, type AddedDocument, DOCUMENT_SUFFIXES } from "../../contract";
import { count } from "../../ui/format";
import { ErrorMessage } from "../../ui/States";
import { documentPath, knowledgeQuery, refreshResources } from "./queries";

interface Props {
  /** The name of the knowledge base. Its first document creates it. */
  base: string;
  /** Called after the last file, if any was added. `clean` is true if there are no warnings or errors to show. */
  onAdded?: (clean: boolean) => void;
}

/** Uploads files one at a time. A refused file does not stop the rest. */
export function AddDocuments({ base, onAdded }: Props) {
  const picker = useRef<HTMLInputElement>(null);
  const controller = useRef<AbortController>(null);
  const [busy, setBusy] = useState<{ base: string; name: string; place: string; sent: number }>();
  const [status, setStatus] = useState("");
  const [problems, setProblems] = useState<string[]>([]);
  const [taken, setTaken] = useState<{ base: string; files: File[] }>();
  const knowledge = useQuery({ ...knowledgeQuery, refetchInterval: busy?.sent === 1 && 400 });
  const indexing = knowledge.data?.indexing.find((one) => one.base === busy?.base && one.document === busy.name);

  async function add(files: File[], ifTaken: AddDocumentRequest["if_taken"] = "refuse") {
    if (busy) return;
    controller.current = new AbortController();
    const { signal } = controller.current;
    const added: AddedDocument[] = [];
    const failed: string[] = [];
    const clashing: File[] = [];
    setStatus("");
    setProblems([]);
    if (ifTaken !== "refuse") setTaken(undefined);
    for (const [at, file] of files.entries()) {
      if (signal.aborted) break;
      const onProgress = (sent: number) =>
        setBusy({ base, name: file.name, place: `${at + 1} of ${files.length}`, sent });
      onProgress(0);
      const hasTwin = files.some((other) => other !== file && other.name === file.name);
      const path = `${documentPath(base, file.name)}&if_taken=${hasTwin ? "keep_both" : ifTaken}`;
      await uploadWithProgress<AddedDocument>(path, file, onProgress, signal).then(
        (one) => added.push(one),
        (error) => {
          const why = messageOf(error);
          if (error.status === 409) clashing.push(file);
          else if (!signal.aborted) failed.push(why.includes(file.name) ? why : `${file.name}: ${why}`);
        },
      );
    }
    const notes = [...failed, ...added.flatMap(({ note }) => note ?? [])];
    const remarks = added.map(({ document: { name }, replaced, unchanged }) => {
      if (replaced) return `Replaced the earlier ${name}.`;
      if (unchanged) return `It already had ${name}.`;
      return files.some((file) => file.name === name) ? "" : `One is kept as ${name}.`;
    });
    const fresh = added.filter(({ unchanged }) => !unchanged).length;
    if (clashing.length > 0) setTaken({ base, files: clashing });
    setBusy(undefined);
    setProblems(notes);
    const done = [fresh && `Added ${count(fresh, "document")} to ${base}.`, ...remarks].filter(Boolean).join(" ");
    setStatus(signal.aborted ? `Stopped. A file that had already been sent may still be added. ${done}` : done);
    await refreshResources();
    if (added.length > 0) onAdded?.(notes.length + clashing.length === 0 && !signal.aborted);
  }

  const reading = indexing ? `${indexing.done} of ${count(indexing.total, "passage")} indexed` : "reading";
  return (
    <Stack
      gap="xs"
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        event.preventDefault();
        add([...event.dataTransfer.files]);
      }}
    >
      <Group gap="sm">
        <Button
          size="xs"
          variant="default"
          leftSection={busy ? <CircleStop size={14} /> : <Upload size={14} />}
          onClick={() => (busy ? controller.current?.abort() : picker.current?.click())}
        >
          {busy ? "Stop" : "Add documents"}
        </Button>
        <Text fz={13} c="dimmed" role="status">
          {busy
            ? `${busy.name} (${busy.place}): ${busy.sent < 1 ? `${Math.round(busy.sent * 100)}% sent` : reading}`
            : status || "Or drop them here: PDF, Word, Excel, CSV, HTML, Markdown or text."}
        </Text>
      </Group>
      <input
        ref={picker}
        type="file"
        hidden
        multiple
        accept={DOCUMENT_SUFFIXES.join()}
        aria-label={`Documents for ${base}`}
        onChange={(event) => {
          add([...(event.target.files ?? [])]);
          event.target.value = "";
        }}
      />
      {busy && (
        <Progress
          aria-label={`Adding ${busy.name}`}
          animated={busy.sent === 1}
          value={100 * (indexing ? indexing.done / indexing.total : busy.sent)}
        />
      )}
      {taken?.base === base && !busy && (
        <Alert p="sm" color="yellow" role="group" aria-label="Documents of the same name">
          <Stack gap="xs" className="prose">
            Not added yet: {base} already has a different {taken.files.map(({ name }) => name).join(", ")}.
            <Group gap="xs">
              <Button size="xs" onClick={() => add(taken.files, "keep_both")}>
                Keep both
              </Button>
              <Button size="xs" variant="default" onClick={() => add(taken.files, "replace")}>
                Replace
              </Button>
              <Button size="xs" variant="subtle" onClick={() => setTaken(undefined)}>
                Skip
              </Button>
            </Group>
          </Stack>
        </Alert>
      )}
      {problems.map((problem) => (
        <ErrorMessage key={problem}>{problem}</ErrorMessage>
      ))}
    </Stack>
  );
}
