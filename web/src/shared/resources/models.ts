import { useWindowEvent } from "@mantine/hooks";
import { useEffect } from "react";
import { put } from "../../api/http";
import { shared } from "../../api/shared";
import type { ModelChoice, ModelSettings } from "../../contract";

export const models = shared<ModelSettings>("/models");

/** The model settings, asked for again when `stamp` changes or the window is returned to. */
export function useFreshModels(stamp?: unknown) {
  useEffect(() => {
    models.reload();
  }, [stamp]);
  useWindowEvent("focus", models.reload);
  return models.use();
}

export const chooseModel = (choice: ModelChoice) => put<ModelSettings>("/models/choice", choice).then(models.set);

export const modelPath = (name: string) => `/models/saved/${encodeURIComponent(name)}`;

export const plannerOf = ({ in_use, offline }: ModelSettings) => (in_use && !offline ? in_use.model : "offline");
