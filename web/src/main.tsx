import { RequireSignIn } from "./shared/auth/SignIn";
import "@fontsource-variable/inter/wght.css";
import "@mantine/core/styles.css";
import "./ui/base.css";
import { MantineProvider } from "@mantine/core";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Route, Switch } from "wouter";
import { exactIntegers } from "./api/http";
import { queryClient } from "./api/query";
import { Routes } from "./Routes";
import { ErrorBoundary } from "./ui/ErrorBoundary";
import { lazyComponent } from "./ui/lazy";
import { SkipLink } from "./ui/Page";
import { cssVariables, theme } from "./ui/theme";

const FormScreen = lazyComponent(async () => (await import("./screens/forms/FormScreen")).FormScreen);
const ChatScreen = lazyComponent(async () => (await import("./screens/chats/ChatScreen")).ChatScreen);

const nonce = document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? "";

const page = (
  <QueryClientProvider client={queryClient}>
    <MantineProvider
      theme={theme}
      cssVariablesResolver={cssVariables}
      defaultColorScheme="auto"
      getStyleNonce={() => nonce}
    >
      <ErrorBoundary what="This page">
        <Switch>
          <Route path="/forms/:token/:result?">
            {({ token, result }) => <FormScreen token={token} result={result} />}
          </Route>
          <Route path="/chats/:token">{({ token }) => <ChatScreen token={token} />}</Route>
          <Route>
            <RequireSignIn>
              <SkipLink />
              <Routes />
            </RequireSignIn>
          </Route>
        </Switch>
      </ErrorBoundary>
    </MantineProvider>
  </QueryClientProvider>
);

exactIntegers.then(() => createRoot(document.getElementById("root") as HTMLElement).render(page));
