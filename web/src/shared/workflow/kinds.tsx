import {
  AudioLines,
  BookOpen,
  Bot,
  Box,
  Calculator,
  ChartColumn,
  Clock,
  Code,
  Database,
  FileInput,
  FileOutput,
  FileText,
  Flag,
  Globe,
  Image,
  type LucideIcon,
  Mail,
  Merge,
  MessageSquareReply,
  OctagonX,
  Plug,
  Puzzle,
  Regex,
  Repeat,
  RotateCw,
  ScanText,
  Sparkles,
  Split,
  Table,
  Tags,
  Type,
  Unplug,
  UserCheck,
  Variable,
  Volume2,
} from "lucide-react";
import { humanise } from "../../ui/format";

/** A kind that is not listed still shows, under its own name and with a plain icon. */
const KINDS: Record<string, { icon: LucideIcon; name?: string }> = {
  compute: { icon: Calculator },
  template: { icon: Type, name: "Text" },
  parse: { icon: FileInput, name: "Read data" },
  document_text: { icon: FileText, name: "Read a document" },
  format: { icon: FileOutput, name: "Write a file" },
  chart: { icon: ChartColumn },
  table: { icon: Table },
  extract_pattern: { icon: Regex },
  code: { icon: Code },
  branch: { icon: Split },
  merge: { icon: Merge },
  for_each: { icon: Repeat },
  loop: { icon: RotateCw },
  variables: { icon: Variable },
  output: { icon: Flag },
  answer: { icon: MessageSquareReply },
  fail: { icon: OctagonX },
  placeholder: { icon: Unplug },
  http: { icon: Globe, name: "Web request" },
  email: { icon: Mail },
  sql: { icon: Database, name: "SQL" },
  mcp: { icon: Plug, name: "MCP tool" },
  wait: { icon: Clock },
  approval: { icon: UserCheck },
  skill: { icon: Puzzle },
  llm: { icon: Sparkles, name: "Ask a model" },
  classify: { icon: Tags },
  extract_fields: { icon: ScanText },
  knowledge_search: { icon: BookOpen, name: "Search knowledge" },
  agent: { icon: Bot },
  transcribe: { icon: AudioLines },
  speech: { icon: Volume2, name: "Read aloud" },
  picture: { icon: Image, name: "Draw a picture" },
};

export const kindName = (kind: string) => KINDS[kind]?.name ?? humanise(kind);

export const titleOf = (step: { id: string; title: string }) => step.title || humanise(step.id);

export function KindIcon({ kind, size }: { kind: string; size: number }) {
  const Icon = KINDS[kind]?.icon ?? Box;
  return <Icon size={size} />;
}
