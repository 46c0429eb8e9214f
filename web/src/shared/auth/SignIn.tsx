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
import { useQuery } from "@tanstack/react-query";
import { CircleUser, LogOut } from "lucide-react";
import { type ReactNode, type SyntheticEvent, useEffect, useState } from "react";
import { get, post, remove } from "../../api/http";
import { queryClient, setData, useAction, useErrorMessage } from "../../api/query";
import type { Identity } from "../../contract";
import logo from "../../ui/logo.svg";
import { ErrorMessage } from "../../ui/States";
import { MeContext, meQuery, useMe } from "./user";

const POLL_MS = 3000;

/** Signs in first if the address has the token from `sayflow serve`, and takes the token out of the address bar. */
async function fetchMe() {
  const password = new URLSearchParams(location.search).get("token");
  if (password !== null) {
    history.replaceState(null, "", location.pathname);
    await post("/me", { password }).catch(() => null);
  }
  return get<Identity>("/me");
}

/** Shows its children to a signed-in user, and the sign-in form to anyone else. The URL does not change. */
export function RequireSignIn({ children }: { children: ReactNode }) {
  const me = useQuery({ ...meQuery, queryFn: fetchMe, refetchInterval: POLL_MS });
  const error = useErrorMessage(me);
  const { data } = me;
  if (data?.user) return <MeContext value={data}>{children}</MeContext>;
  return (
    <Container component="main" size={440} py={96}>
      {data ? <SignInForm accounts={data.accounts} /> : <ErrorMessage retry={() => me.refetch()}>{error}</ErrorMessage>}
    </Container>
  );
}

function SignInForm({ accounts }: { accounts: boolean }) {
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  const mutation = useAction();
  useDocumentTitle("Sign in · Sayflow");
  // A sign-in can also expire or be ended in another tab. The next user must not see the last one's data.
  useEffect(() => queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[1] !== "/me" }), []);

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    mutation.run(async () => setData(meQuery, await post<Identity>("/me", { name, password })));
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
        <ErrorMessage>{mutation.error}</ErrorMessage>
        <Button type="submit" loading={mutation.isPending} disabled={!password}>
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

/** Also clears unsent input and cached data, so that the next user does not see them. */
async function signOut() {
  await remove("/me");
  sessionStorage.clear();
  queryClient.clear();
  location.assign("/");
}

export function UserMenu() {
  const me = useMe();
  const user = me?.accounts ? me.user : null;
  const mutation = useAction();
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
        <Menu.Item leftSection={<LogOut size={15} />} onClick={() => mutation.run(signOut)}>
          Sign out
        </Menu.Item>
        <ErrorMessage>{mutation.error}</ErrorMessage>
      </Menu.Dropdown>
    </Menu>
  );
}
