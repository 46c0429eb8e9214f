import { SignedIn } from "./access/SignedIn";
import "@fontsource-variable/inter/wght.css";
import "@mantine/core/styles.css";
import "./ui/base.css";
import { MantineProvider } from "@mantine/core";
import { createRoot } from "react-dom/client";
import { Route, Switch } from "wouter";
import { Routes } from "./Routes";
import { Boundary } from "./ui/Boundary";
import { lazily } from "./ui/lazily";
import { SkipLink } from "./ui/Page";
import { cssVariables, theme } from "./ui/theme";

const FormScreen = lazily(async () => (await import("./publishing/FormScreen")).FormScreen);
const ChatScreen = lazily(async () => (await import("./talk/ChatScreen")).ChatScreen);

const nonce = document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? "";

createRoot(document.getElementById("root") as HTMLElement).render(
  <MantineProvider
    theme={theme}
    cssVariablesResolver={cssVariables}
    defaultColorScheme="auto"
    getStyleNonce={() => nonce}
  >
    <Boundary what="This page">
      <Switch>
        <Route path="/forms/:token/:result?">
          {({ token, result }) => <FormScreen token={token} result={result} />}
        </Route>
        <Route path="/chats/:token">{({ token }) => <ChatScreen token={token} />}</Route>
        <Route>
          <SignedIn>
            <SkipLink />
            <Routes />
          </SignedIn>
        </Route>
      </Switch>
    </Boundary>
  </MantineProvider>,
);
