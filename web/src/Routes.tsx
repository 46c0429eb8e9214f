import { Route, Switch } from "wouter";
import { AuditScreen } from "./access/AuditScreen";
import { BuilderScreen } from "./builder/BuilderScreen";
import { RunScreen } from "./history/RunScreen";
import { RunsScreen } from "./history/RunsScreen";
import { HomeScreen } from "./home/HomeScreen";
import { InboxScreen } from "./inbox/InboxScreen";
import { KnowledgeScreen } from "./knowledge/KnowledgeScreen";
import { LookBackScreen } from "./replay/LookBackScreen";
import { RecordingScreen } from "./replay/RecordingScreen";
import { SettingsScreen } from "./settings/SettingsScreen";
import { SkillScreen } from "./skills/SkillScreen";
import { SkillsScreen } from "./skills/SkillsScreen";
import { Page } from "./ui/Page";
import { Missing } from "./ui/States";

/** A new screen is one line here. */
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
