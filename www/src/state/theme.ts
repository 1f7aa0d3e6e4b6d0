import { computed, effect, signal } from "@preact/signals";
import { local } from "./storage";

const KEY = "edgecase.theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const isSystemDark = signal(system.matches);
const chosen = signal(local.read(KEY));

export const isDark = computed(() => (chosen.value ? chosen.value === "dark" : isSystemDark.value));

/** Going back to the system's theme follows the system again. */
export function toggleTheme(): void {
  const wantsDark = !isDark.value;
  chosen.value = wantsDark === isSystemDark.value ? null : wantsDark ? "dark" : "light";
  local.write(KEY, chosen.value);
}

export function followTheme(): void {
  system.addEventListener("change", () => {
    isSystemDark.value = system.matches;
  });
  effect(() => {
    document.documentElement.dataset.theme = isDark.value ? "dark" : "light";
  });
}
