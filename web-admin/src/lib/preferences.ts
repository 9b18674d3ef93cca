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

/** A day and time as typed, in the zone that the user chose, as the API takes it. */
export const toUtc = (typed: string) => new Date(timeZone.get() === "UTC" ? `${typed}Z` : typed).toISOString();
