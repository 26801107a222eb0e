import { Store, useStore } from "../lib/store";

/** Null follows the system. */
const theme = new Store(localStorage.getItem("theme"));

function apply(name: string | null): void {
  document.documentElement.style.colorScheme = name ?? "";
}
apply(theme.value);
theme.subscribe(apply);

export function ThemeButton() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = (useStore(theme) ?? system) === "dark" ? "light" : "dark";
  const toggle = () => {
    if (other === system) localStorage.removeItem("theme");
    else localStorage.setItem("theme", other);
    theme.set(localStorage.getItem("theme"));
  };
  return (
    <button class="plain" onClick={toggle}>
      {other === "dark" ? "Dark" : "Light"}
    </button>
  );
}
