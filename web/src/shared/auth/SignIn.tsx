import {
  ActionIcon,
  Button,
  Code,
  Container,
  Group,
  Menu,
  PasswordInput,
  Stack,
  Text,
  TextInput,
  Title,
} from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { CircleUser, LogOut } from "lucide-react";
import { type ReactNode, type SyntheticEvent, useEffect, useState } from "react";
import { usePolling, useTask } from "../../api/hooks";
import { post, remove } from "../../api/http";
import type { Identity } from "../../contract";
import logo from "../../ui/logo.svg";
import { ErrorMessage } from "../../ui/States";
import { me } from "./user";

const POLL_MS = 3000;

/** The token in a link from `serve` leaves the address bar. If it is no good, the way in is shown. */
async function signInFromLink() {
  const password = new URLSearchParams(location.search).get("token");
  if (password !== null) {
    history.replaceState(null, "", location.pathname);
    await post("/me", { password }).catch(() => null);
  }
  await me.reload();
}

/** Shows its content to whoever is let in, and the way in to anyone else. The address stays as it is. */
export function RequireSignIn({ children }: { children: ReactNode }) {
  const { data, error } = me.use();
  useEffect(() => void signInFromLink(), []);
  usePolling(me.reload, POLL_MS);
  if (data?.user) return children;
  return (
    <Container component="main" size={440} py={96}>
      {data ? <SignInForm accounts={data.accounts} /> : <ErrorMessage retry={me.reload}>{error}</ErrorMessage>}
    </Container>
  );
}

function SignInForm({ accounts }: { accounts: boolean }) {
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  const task = useTask();
  useDocumentTitle("Sign in · Sayflow");

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    task.start(async () => me.set(await post<Identity>("/me", { name, password })));
  }

  return (
    <form onSubmit={submit}>
      <Stack className="surface" p="xl">
        <Group gap={10}>
          <img src={logo} alt="" width={30} height={30} />
          <Title size="h3">Sign in to Sayflow</Title>
        </Group>
        {accounts ? (
          <TextInput
            label="Name"
            autoComplete="username"
            autoCapitalize="none"
            autoFocus
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        ) : (
          <Text size="sm">
            Open the link that <Code>sayflow serve</Code> printed, or if that has expired, paste the token here. It is{" "}
            <Code>SAYFLOW_TOKEN</Code> if you set that, and otherwise in the file <Code>token</Code> in the data folder.
          </Text>
        )}
        <PasswordInput
          label={accounts ? "Password" : "Token"}
          autoComplete="current-password"
          autoFocus={!accounts}
          value={password}
          onChange={(event) => setPassword(event.target.value)}
        />
        <ErrorMessage>{task.error}</ErrorMessage>
        <Button type="submit" loading={task.working} disabled={!password}>
          Sign in
        </Button>
        {accounts && (
          <Text size="xs" c="dimmed">
            No account, or no password? An admin sets both with <Code>sayflow users</Code>.
          </Text>
        )}
      </Stack>
    </form>
  );
}

/** What was typed or not yet sent must not pass to whoever signs in next. */
async function signOut() {
  await remove("/me");
  sessionStorage.clear();
  location.assign("/");
}

export function UserMenu() {
  const user = me.use(({ data }) => (data?.accounts ? data.user : null));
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
        <ErrorMessage>{task.error}</ErrorMessage>
      </Menu.Dropdown>
    </Menu>
  );
}
