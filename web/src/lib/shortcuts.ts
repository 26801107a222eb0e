import { useLayoutEffect } from "preact/hooks";

/** Keys that work anywhere on the page, but for fields and dialogs. They are named as in KeyboardEvent.key. */
export function useShortcuts(shortcuts: Record<string, (event: KeyboardEvent) => void>): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const isTyping = event.target instanceof Element && event.target.closest("input, select, dialog");
      const isCommand = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
      const shortcut = shortcuts[event.key];
      if (!shortcut || isTyping || isCommand) return;
      event.preventDefault();
      shortcut(event);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}
