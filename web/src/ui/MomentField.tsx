import { useHead } from "../api/head";
import { fullText, parseMoment, timeOf, millis } from "../lib/time";
import { go, useView, type View } from "../lib/view";

/** Sets the cursor from a typed time. `reveal` gives whatever else must change for that moment to be in view. */
export function MomentField({ reveal }: { reveal?: (moment: number) => View }) {
  const view = useView();
  const clock = useHead().at;
  const at = millis(view.at ?? "");
  const onSubmit = (event: SubmitEvent) => {
    event.preventDefault();
    const field = (event.target as HTMLFormElement).elements[0] as HTMLInputElement;
    const text = field.value.trim();
    const moment = parseMoment(text, clock);
    if (moment === undefined && text !== "" && text !== "now") {
      field.setCustomValidity("Write a time in UTC, such as 03:12, 2026-01-31 03:12:00 or -2h.");
      field.reportValidity();
      return;
    }
    go({ ...view, ...(moment && reveal?.(millis(moment))), at: moment });
  };
  return (
    <form class="row" onSubmit={onSubmit}>
      <label class="row muted">
        At
        <input
          key={view.at}
          name="at"
          size={19}
          autocomplete="off"
          placeholder="now, 03:12 or -2h"
          defaultValue={Number.isNaN(at) ? view.at : fullText(timeOf(at))}
          onInput={(event) => event.currentTarget.setCustomValidity("")}
        />
      </label>
      <button type="button" disabled={!view.at} onClick={() => go({ ...view, at: undefined })}>
        Now
      </button>
    </form>
  );
}
