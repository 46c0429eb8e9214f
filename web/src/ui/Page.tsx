import { ActionIcon, Container, Group, Text, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { Moon, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { focusMain, useFocusAfterNavigation } from "./keyboard";
import logo from "./logo.svg";
import { Navigation } from "./Navigation";

export function SkipLink() {
  return (
    <button type="button" className="skip-link surface" onClick={focusMain}>
      Skip to the content
    </button>
  );
}

export function HomeLink({ children }: { children?: ReactNode }) {
  return (
    <Group
      renderRoot={(props) => <Link href="/" {...props} />}
      gap={8}
      c="inherit"
      td="none"
      flex="none"
      aria-label="Sayflow home"
    >
      <img src={logo} alt="" width={26} height={26} />
      {children}
    </Group>
  );
}

export function SchemeToggle() {
  // The library's way of pausing transitions adds a style element that the security policy would refuse.
  const { toggleColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const dark = useComputedColorScheme() === "dark";
  return (
    <ActionIcon
      variant="subtle"
      color="gray"
      size="lg"
      onClick={toggleColorScheme}
      aria-label={dark ? "Use light colours" : "Use dark colours"}
    >
      {dark ? <Sun size={17} /> : <Moon size={17} />}
    </ActionIcon>
  );
}

/** The layout of every signed-in screen except a session. */
export function Page({ title, children }: { title: string; children: ReactNode }) {
  useDocumentTitle(`${title} · Sayflow`);
  useFocusAfterNavigation();
  return (
    <>
      <header className="top-bar">
        <HomeLink>
          <Text fw={650} visibleFrom="xs">
            Sayflow
          </Text>
        </HomeLink>
        <Group ml="auto" gap={2} wrap="nowrap">
          <Navigation />
          <SchemeToggle />
        </Group>
      </header>
      <Container component="main" size={860} py={{ base: 24, sm: 48 }}>
        {children}
      </Container>
    </>
  );
}
