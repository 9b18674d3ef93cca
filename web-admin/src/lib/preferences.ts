import { rememberedChoice } from "./store";

export const THEMES = ["system", "light", "dark"] as const;
export const theme = rememberedChoice("hookstead.theme", THEMES);

export const TIME_ZONES = ["local", "UTC"] as const;
export const timeZone = rememberedChoice("hookstead.time-zone", TIME_ZONES);

function applyTheme() {
  document.documentElement.dataset.theme = theme.get();
}

applyTheme();
theme.subscribe(applyTheme);
