import { ActionIcon, type ActionIconProps } from "@mantine/core";
import type { LucideIcon } from "lucide-react";

interface Props extends ActionIconProps {
  icon: LucideIcon;
  label: string;
  onClick: () => void;
}

/** A quiet button with no words, which names itself to the pointer and to a screen reader. */
export function IconButton({ icon: Icon, label, ...rest }: Props) {
  return (
    <ActionIcon variant="subtle" color="gray" title={label} aria-label={label} {...rest}>
      <Icon size={15} />
    </ActionIcon>
  );
}
