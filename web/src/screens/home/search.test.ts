import { expect, test } from "vitest";
import type { WorkflowSummary } from "../../contract";
import { matching, type Sort } from "./search";

const workflows = [
  { id: "wf_1", title: "Report 10", name: "sales", goal: "Total the orders", live_version: null },
  { id: "wf_2", title: "Été (50%)", name: "summer", goal: "", live_version: null },
  { id: "wf_3", title: "report 9", name: "stock", goal: "Count the orders", live_version: 2 },
] as WorkflowSummary[];

const ids = (search: string, sort: Sort = "Last changed") => matching(workflows, search, sort).map(({ id }) => id);

test("a search takes words in any order, case and accents, and signs as themselves", () => {
  expect(ids(" ORDERS  report ")).toEqual(["wf_1", "wf_3"]);
  expect(ids("ete (50%")).toEqual(["wf_2"]);
  expect(ids("wf_3")).toEqual(["wf_3"]);
  expect(ids(".*")).toEqual([]);
});

test("titles sort as people read them", () => {
  expect(ids("", "Title")).toEqual(["wf_2", "wf_3", "wf_1"]);
  expect(ids("", "Live first")).toEqual(["wf_3", "wf_1", "wf_2"]);
});
