import { Button, Group, Text } from "@mantine/core";
import { AudioLines, Download, FileText, Film, Image } from "lucide-react";
import { type ReactNode, useContext, useEffect, useMemo, useState } from "react";
import { messageOf } from "../../api/http";
import { useAction } from "../../api/query";
import type { Preview } from "../../contract";
import { ErrorMessage } from "../../ui/States";
import { blobOf, download, type FileValue, mediaType, pictureAddress, sizeOf } from "./files";
import { ValueSourceContext } from "./summaries";

const ICONS = { image: Image, audio: AudioLines, video: Film };

interface Props {
  file: FileValue;
  path: string;
  /** Renders rows or text. */
  view: (held: unknown) => ReactNode;
  open?: boolean;
}

/** Shows any file, with its download: a picture or a player at once, and a document's preview on request. */
export function FileView({ file, path, view, open = false }: Props) {
  const [shown, setShown] = useState(open);
  const mutation = useAction();
  const [size, type] = useMemo(() => [sizeOf(file), mediaType(file)], [file]);
  const Icon = ICONS[type?.split("/")[0] as keyof typeof ICONS] ?? FileText;
  return (
    <>
      <Group gap="2px 6px" px={10} py={5} className="file-head">
        <Icon size={15} aria-hidden />
        <Text span inherit fw={500} style={{ overflowWrap: "anywhere" }}>
          {file.name}
        </Text>
        <Text span size="xs" c="dimmed" mr="auto">
          {size}
        </Text>
        <Group gap={0} wrap="nowrap">
          {!type && (
            <Button size="compact-xs" variant="subtle" aria-expanded={shown} onClick={() => setShown(!shown)}>
              {shown ? "Hide" : "Show"}
            </Button>
          )}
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
      {type ? <Media file={file} type={type} /> : shown && <Document file={file} path={path} view={view} />}
    </>
  );
}

/** Polling makes a new object for the same file, which must not restart its player or fetch its preview again. */
function useSameFile(file: FileValue) {
  const [same, setSame] = useState(file);
  const [known, given] = [Object.values(same), Object.values(file)];
  if (known.some((part, place) => part !== given[place])) setSame(file);
  return same;
}

function Media({ type, ...props }: { file: FileValue; type: string }) {
  const file = useSameFile(props.file);
  const [address, setAddress] = useState<string>();
  const [failed, setFailed] = useState<string>();
  const isPicture = type.startsWith("image/");
  useEffect(() => {
    try {
      const made = isPicture ? pictureAddress(file, type) : URL.createObjectURL(blobOf(file, type));
      setAddress(made);
      return () => URL.revokeObjectURL(made);
    } catch {
      setAddress(undefined); // not base64, which its download will say
    }
  }, [file, type, isPicture]);

  if (!address) return null;
  if (failed === address) return <Note>This browser cannot show it. It may be damaged.</Note>;
  const common = { className: "file-media", src: address, onError: () => setFailed(address) };
  if (isPicture) return <img {...common} alt={file.name} />;
  const Player = type.startsWith("audio/") ? "audio" : "video";
  return <Player {...common} controls preload="metadata" aria-label={file.name} />;
}

function Document({ path, view, ...props }: Props) {
  const file = useSameFile(props.file);
  const source = useContext(ValueSourceContext);
  const [got, setGot] = useState<{ file: FileValue; preview?: Preview; error?: string }>();
  useEffect(() => {
    let wanted = true;
    (async () => source.preview(file, path))().then(
      (preview) => wanted && setGot({ file, preview }),
      (error) => wanted && setGot({ file, error: messageOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [source, file, path]);

  if (got?.file !== file) return <Note>Opening…</Note>;
  if (!got.preview) return <ErrorMessage>{got.error}</ErrorMessage>;
  const { pictures, html, content, note } = got.preview;
  return (
    <>
      {html && <HtmlFrame key={html} html={html} title={file.name} />}
      {pictures.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        <div className="file-pages" tabIndex={0}>
          {pictures.map((picture, place) => (
            <img key={place} src={picture} alt={`${file.name}, ${place + 1} of ${pictures.length}`} />
          ))}
        </div>
      )}
      {content !== null && view(content)}
      {note && <Note>{note}</Note>}
    </>
  );
}

/** Shows untrusted HTML in public/frame.html, whose policy lets it run nothing and fetch nothing. */
const HtmlFrame = ({ html, title }: { html: string; title: string }) => (
  <iframe
    className="file-frame"
    title={title}
    src="/frame.html"
    sandbox="allow-scripts"
    onLoad={({ currentTarget }) => currentTarget.contentWindow?.postMessage(html, "*")}
  />
);

const Note = ({ children }: { children: ReactNode }) => (
  <Text size="xs" c="dimmed" px={10} py={5} role="status">
    {children}
  </Text>
);
