import { UnstyledButton } from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

/** Its children are not rendered until it is opened. */
export function Collapsible({
  label,
  open = false,
  children,
}: {
  label: ReactNode;
  open?: boolean;
  children: ReactNode;
}) {
  const [opened, setOpened] = useState(open);
  const Chevron = opened ? ChevronDown : ChevronRight;
  return (
    <div>
      <UnstyledButton className="fold" aria-expanded={opened} onClick={() => setOpened(!opened)}>
        <Chevron size={14} />
        {label}
      </UnstyledButton>
      {opened && <div className="fold-body">{children}</div>}
    </div>
  );
}
