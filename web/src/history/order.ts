import type { StepRecord } from "../contract";

/** Records are stored as they end, which puts a step after those inside it. One with no time keeps its neighbour's. */
export function asTheyBegan<Record extends Pick<StepRecord, "started_at">>(records: Record[]): Record[] {
  let at = "";
  const timed = records.map((record) => {
    at = record.started_at ?? at;
    return { record, at };
  });
  return timed.sort((a, b) => Number(a.at > b.at) - Number(a.at < b.at)).map(({ record }) => record);
}
