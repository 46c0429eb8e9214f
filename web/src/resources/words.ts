export const NOUNS = { model: "Model", knowledge: "Knowledge base", connection: "Connection", skill: "Skill" };

export const STATES = {
  ready: { label: "Ready", color: "teal" },
  needs_setup: { label: "Needs set-up", color: "yellow" },
  missing: { label: "Missing", color: "red" },
};
