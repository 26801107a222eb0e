import { Fragment } from "preact";
import { useRef } from "preact/hooks";
import { useShortcuts } from "../lib/shortcuts";

const shortcuts: [string[], string][] = [
  [["/"], "Search"],
  [["←", "→"], "Move the cursor; with Shift, in long steps"],
  [["[", "]"], "Go to the previous or the next change"],
  [["+", "-"], "Zoom in or out, around the cursor"],
  [["0"], "Show all"],
  [["n"], "Put the cursor back at now"],
  [["Esc"], "Close the panel"],
  [["?"], "Show these keys"],
];

export function Help() {
  const dialog = useRef<HTMLDialogElement>(null);
  const open = () => dialog.current?.showModal();
  useShortcuts({ "?": open });
  return (
    <>
      <button class="plain" onClick={open}>
        Keys
      </button>
      <dialog ref={dialog} class="card" aria-label="Keys">
        <h2>Keys</h2>
        <dl class="facts">
          {shortcuts.map(([keys, effect]) => (
            <Fragment key={effect}>
              <dt class="row">
                {keys.map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </dt>
              <dd>{effect}</dd>
            </Fragment>
          ))}
        </dl>
        <p class="muted">The address bar always holds a link to what you see.</p>
        <button onClick={() => dialog.current?.close()}>Close</button>
      </dialog>
    </>
  );
}
