import { Button, Text } from "@mantine/core";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useRole } from "../access/store";
import { remove } from "../api/http";
import type { Run } from "../contract";
import { Confirm } from "../ui/Confirm";
import { isLive } from "./words";

export function DeleteRun({ run }: { run: Run }) {
  const [asking, setAsking] = useState(false);
  if (!useRole("publisher") || run.is_test || isLive(run)) return null;
  const work = () => remove(`/runs/${run.run_id}`).then(() => navigate("/runs", { replace: true }));
  return (
    <>
      <Button size="xs" variant="subtle" leftSection={<Trash2 size={14} />} onClick={() => setAsking(true)}>
        Delete the run
      </Button>
      {asking && (
        <Confirm title="Delete this run?" label="Delete" danger work={work} onClose={() => setAsking(false)}>
          <Text size="sm">Its inputs, results and files are deleted. This cannot be undone.</Text>
        </Confirm>
      )}
    </>
  );
}
