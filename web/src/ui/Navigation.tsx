import { Badge, Button, Group } from "@mantine/core";
import { Activity, BookOpen, Inbox, Puzzle, Settings, Workflow } from "lucide-react";
import { Link, useLocation } from "wouter";
import { UserMenu } from "../shared/auth/SignIn";
import { useHasRole } from "../shared/auth/user";
import { useInboxCount } from "../shared/runs/queries";

const LINKS = [
  { href: "/", label: "Workflows", icon: Workflow },
  { href: "/runs", label: "Runs", icon: Activity },
  { href: "/inbox", label: "Inbox", icon: Inbox },
  { href: "/knowledge", label: "Knowledge", icon: BookOpen },
  { href: "/skills", label: "Skills", icon: Puzzle },
  { href: "/settings", label: "Settings", icon: Settings },
];

/** The labels show when there is room for them, and never when `compact`. */
export function Navigation({ compact = false }: { compact?: boolean }) {
  const [location] = useLocation();
  const admin = useHasRole("admin");
  const waiting = useInboxCount();
  return (
    <Group component="nav" gap={2} wrap="nowrap" className="navigation" data-compact={compact || undefined}>
      {LINKS.filter(({ href }) => admin || href !== "/settings").map(({ href, label, icon: Icon }) => {
        const here = href === `/${location.split("/")[1]}`;
        const counted = href === "/inbox" && waiting > 0;
        return (
          <Button
            key={href}
            component={Link}
            href={href}
            variant={here ? "light" : "subtle"}
            color={here ? undefined : "gray"}
            h={34}
            px={8}
            title={label}
            aria-label={counted ? `${label}, ${waiting} waiting` : label}
            aria-current={here ? "page" : undefined}
          >
            <Icon size={16} />
            <span className="navigation-label">{label}</span>{" "}
            {counted && (
              <Badge variant="filled" size="sm" radius="xl" px={6} ml={5}>
                {waiting}
              </Badge>
            )}
          </Button>
        );
      })}
      <UserMenu />
    </Group>
  );
}
