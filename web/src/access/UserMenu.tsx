import { ActionIcon, Menu } from "@mantine/core";
import { CircleUser, LogOut } from "lucide-react";
import { useTask } from "../api/hooks";
import { remove } from "../api/http";
import { Problem } from "../ui/States";
import { visit } from "./store";

/** What was typed or not yet sent must not pass to whoever signs in next. */
async function signOut() {
  await remove("/me");
  sessionStorage.clear();
  location.assign("/");
}

export function UserMenu() {
  const user = visit.use(({ data }) => (data?.accounts ? data.user : null));
  const task = useTask();
  if (!user) return null;
  return (
    <Menu position="bottom-end" shadow="md" closeOnItemClick={false}>
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" size="lg" aria-label={`Signed in as ${user.name}`}>
          <CircleUser size={17} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>
          {user.name} · {user.role}
        </Menu.Label>
        <Menu.Item leftSection={<LogOut size={15} />} onClick={() => task.start(signOut)}>
          Sign out
        </Menu.Item>
        <Problem>{task.error}</Problem>
      </Menu.Dropdown>
    </Menu>
  );
}
