export const RESOURCE_NAMES = { model: "Model", knowledge: "Knowledge base", connection: "Connection", skill: "Skill" };

export const RESOURCE_STATES = {
  ready: { label: "Ready", color: "teal" },
  needs_setup: { label: "Needs set-up", color: "yellow" },
  missing: { label: "Missing", color: "red" },
};
