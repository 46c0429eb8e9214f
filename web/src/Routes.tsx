import { Route, Switch } from "wouter";
import { lazyComponent, NotLoaded } from "./ui/lazy";
import { Page } from "./ui/Page";
import { NotFound } from "./ui/States";

const screen: typeof lazyComponent = (load) =>
  lazyComponent(load, () => (
    <Page title="Not loaded">
      <NotLoaded />
    </Page>
  ));

const AuditScreen = screen(async () => (await import("./screens/audit/AuditScreen")).AuditScreen);
const SessionScreen = screen(async () => (await import("./screens/sessions/SessionScreen")).SessionScreen);
const RunScreen = screen(async () => (await import("./screens/runs/RunScreen")).RunScreen);
const RunsScreen = screen(async () => (await import("./screens/runs/RunsScreen")).RunsScreen);
const HomeScreen = screen(async () => (await import("./screens/home/HomeScreen")).HomeScreen);
const InboxScreen = screen(async () => (await import("./screens/inbox/InboxScreen")).InboxScreen);
const KnowledgeScreen = screen(async () => (await import("./screens/knowledge/KnowledgeScreen")).KnowledgeScreen);
const PastScreen = screen(async () => (await import("./screens/sessions/past/PastScreen")).PastScreen);
const RecordingScreen = screen(async () => (await import("./screens/recording/RecordingScreen")).RecordingScreen);
const SettingsScreen = screen(async () => (await import("./screens/settings/SettingsScreen")).SettingsScreen);
const SkillScreen = screen(async () => (await import("./screens/skills/SkillScreen")).SkillScreen);
const SkillsScreen = screen(async () => (await import("./screens/skills/SkillsScreen")).SkillsScreen);

// Preload the session screen during the sign-in check, or while the user types a goal.
if (location.pathname.startsWith("/sessions/")) SessionScreen.preload();
else if (location.pathname === "/") HomeScreen.preload().then(SessionScreen.preload);

/** Each route's code is in the folder of the same name under `screens/`. The public routes are in `main.tsx`. */
export function Routes() {
  return (
    <Switch>
      <Route path="/" component={HomeScreen} />
      <Route path="/sessions/:id">{({ id }) => <SessionScreen key={id} id={id} />}</Route>
      <Route path="/runs" component={RunsScreen} />
      <Route path="/runs/:id">{({ id }) => <RunScreen key={id} id={id} />}</Route>
      <Route path="/knowledge" component={KnowledgeScreen} />
      <Route path="/inbox" component={InboxScreen} />
      <Route path="/sessions/:id/past">{({ id }) => <PastScreen key={id} id={id} />}</Route>
      <Route path="/skills" component={SkillsScreen} />
      <Route path="/skills/:name">{({ name }) => <SkillScreen key={name} name={name} />}</Route>
      <Route path="/recording" component={RecordingScreen} />
      <Route path="/audit" component={AuditScreen} />
      <Route path="/settings" component={SettingsScreen} />
      <Route>
        <Page title="Not found">
          <NotFound>There is nothing at this address.</NotFound>
        </Page>
      </Route>
    </Switch>
  );
}
