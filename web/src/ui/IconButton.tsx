import { ActionIcon, type ActionIconProps } from "@mantine/core";
import type { LucideIcon } from "lucide-react";

interface Props extends ActionIconProps {
  icon: LucideIcon;
  label: string;
  onClick: () => void;
}

/** An icon button whose label is its tooltip and its accessible name. */
export function IconButton({ icon: Icon, label, ...rest }: Props) {
  return (
    <ActionIcon variant="subtle" color="gray" title={label} aria-label={label} {...rest}>
      <Icon size={15} />
    </ActionIcon>
  );
}
