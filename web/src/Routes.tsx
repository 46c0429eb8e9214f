import { Route, Switch } from "wouter";
import { lazily, NotLoaded } from "./ui/lazily";
import { Page } from "./ui/Page";
import { Missing } from "./ui/States";

const screen: typeof lazily = (load) =>
  lazily(load, () => (
    <Page title="Not loaded">
      <NotLoaded />
    </Page>
  ));

const AuditScreen = screen(async () => (await import("./access/AuditScreen")).AuditScreen);
const BuilderScreen = screen(async () => (await import("./builder/BuilderScreen")).BuilderScreen);
const RunScreen = screen(async () => (await import("./history/RunScreen")).RunScreen);
const RunsScreen = screen(async () => (await import("./history/RunsScreen")).RunsScreen);
const HomeScreen = screen(async () => (await import("./home/HomeScreen")).HomeScreen);
const InboxScreen = screen(async () => (await import("./inbox/InboxScreen")).InboxScreen);
const KnowledgeScreen = screen(async () => (await import("./knowledge/KnowledgeScreen")).KnowledgeScreen);
const LookBackScreen = screen(async () => (await import("./replay/LookBackScreen")).LookBackScreen);
const RecordingScreen = screen(async () => (await import("./replay/RecordingScreen")).RecordingScreen);
const SettingsScreen = screen(async () => (await import("./settings/SettingsScreen")).SettingsScreen);
const SkillScreen = screen(async () => (await import("./skills/SkillScreen")).SkillScreen);
const SkillsScreen = screen(async () => (await import("./skills/SkillsScreen")).SkillsScreen);

// The builder's code is fetched beside the sign-in check, or while a goal is being typed.
if (location.pathname.startsWith("/sessions/")) BuilderScreen.preload();
else if (location.pathname === "/") HomeScreen.preload().then(BuilderScreen.preload);

/** A new screen is a line above and a line here. */
export function Routes() {
  return (
    <Switch>
      <Route path="/" component={HomeScreen} />
      <Route path="/sessions/:id">{({ id }) => <BuilderScreen key={id} id={id} />}</Route>
      <Route path="/runs" component={RunsScreen} />
      <Route path="/runs/:id">{({ id }) => <RunScreen key={id} id={id} />}</Route>
      <Route path="/knowledge" component={KnowledgeScreen} />
      <Route path="/inbox" component={InboxScreen} />
      <Route path="/sessions/:id/past">{({ id }) => <LookBackScreen key={id} id={id} />}</Route>
      <Route path="/skills" component={SkillsScreen} />
      <Route path="/skills/:name">{({ name }) => <SkillScreen key={name} name={name} />}</Route>
      <Route path="/recording" component={RecordingScreen} />
      <Route path="/audit" component={AuditScreen} />
      <Route path="/settings" component={SettingsScreen} />
      <Route>
        <Page title="Not found">
          <Missing>There is nothing at this address.</Missing>
        </Page>
      </Route>
    </Switch>
  );
}
