const KEY = "verger.theme";

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(KEY) ?? "";
  dispatchEvent(new Event("themed"));
}

export const themeItems = () =>
  [["Follow the system", null], ["Light", "light"], ["Dark", "dark"]].map(([label, theme]) => ({
    label,
    current: localStorage.getItem(KEY) === theme,
    run() {
      if (theme) localStorage.setItem(KEY, theme);
      else localStorage.removeItem(KEY);
      applyTheme();
    },
  }));
