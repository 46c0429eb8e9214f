import { Badge, Button, type CSSVariablesResolver, createTheme } from "@mantine/core";

export const theme = createTheme({
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  headings: { fontWeight: "650" },
  primaryColor: "brand",
  primaryShade: 6,
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  colors: {
    brand: [
      "#eef0ff",
      "#e0e3ff",
      "#c7ccfe",
      "#a5acfc",
      "#8487f8",
      "#6663f1",
      "#4f46e5",
      "#4338ca",
      "#3730a3",
      "#312e81",
    ],
    dark: [
      "#e4e5ec",
      "#bfc1cd",
      "#9a9dad",
      "#747788",
      "#363845",
      "#2b2d38",
      "#22232d",
      "#191a22",
      "#14151b",
      "#0e0f14",
    ],
  },
  components: {
    Badge: Badge.extend({ defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 600, flex: "none" } }),
    Alert: { styles: { body: { minWidth: 0 } } }, // else a long line inside is cut off
    Checkbox: { defaultProps: { radius: "sm" } },
    Menu: { defaultProps: { withInitialFocusPlaceholder: false } }, // a menu may hold only items
    Button: Button.extend({ defaultProps: { fw: 550 } }),
  },
});

const FILLS = { "--mantine-color-red-filled": "#c92a2a", "--mantine-color-red-filled-hover": "#b42318" };

/** These colours have more contrast than Mantine's, so that small coloured text stays readable. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    ...FILLS,
    "--mantine-color-placeholder": "#717587",
    "--mantine-color-text": "#1b1c26",
    "--mantine-color-dimmed": "#626677",
    "--mantine-color-error": "#b42318",
    "--mantine-color-teal-light-color": "#06704f",
    "--mantine-color-red-light-color": "#b42318",
    "--mantine-color-yellow-light-color": "#8a5300",
    "--mantine-color-blue-light-color": "#155fa8",
    "--mantine-color-gray-light-color": "#545868",
  },
  dark: {
    ...FILLS,
    "--mantine-color-placeholder": "#8d90a1",
    "--mantine-color-error": "#ff9b94",
    "--mantine-color-anchor": "#a5acfc",
    "--mantine-color-brand-light-color": "#a5acfc",
    "--mantine-color-teal-light-color": "#4fdcaa",
    "--mantine-color-red-light-color": "#ff9b94",
    "--mantine-color-yellow-light-color": "#ffd166",
  },
});
