import { request, route } from "../api/client";
import { useAnswer } from "../api/query";
import type { Derived, Replay } from "../api/types";
import { durationText, millis } from "../lib/time";
import { clusterOf, go, poolIn, useView, type View } from "../lib/view";
import { capitalised } from "../lib/words";
import type { Window } from "../timeline/span";
import { Few } from "../ui/Few";
import { Link } from "../ui/Link";
import { Empty, Loaded } from "../ui/Loaded";
import { Unrecorded } from "../ui/Uncovered";
import { When } from "../ui/When";
import { windowText } from "./ExportPanel";

const fields = [
  { key: "healthcheck.timeout", label: "Health timeout", example: "10m" },
  { key: "healthcheck.nodeStartupTimeout", label: "Start-up timeout", example: "20m" },
  { key: "healthcheck.maxUnhealthy", label: "Unhealthy limit", example: "40%" },
];

/** The URL holds settings as `KEY=VALUE`, with spaces between them. */
function parseSettings(text: string): Record<string, string> {
  return Object.fromEntries([...text.matchAll(/([^\s=]+)=?(\S*)/g)].map(([, key = "", value = ""]) => [key, value]));
}

export function WhatIfPanel({ window }: { window: Window }) {
  const view = useView();
  const settings = parseSettings(view.set ?? "");
  const others = Object.entries(settings).filter(([key]) => !fields.some((field) => field.key === key));
  const onSubmit = (event: SubmitEvent) => {
    event.preventDefault();
    const typed = [...new FormData(event.target as HTMLFormElement)] as [string, string][];
    const set = typed
      .filter(([, value]) => value.trim())
      .map(([key, value]) => (key === "others" ? value.trim() : `${key}=${value.replaceAll(" ", "")}`));
    // A window that moves with the clock would run the replay again at every tick.
    go({ ...view, ...window, last: undefined, set: set.join(" ") });
  };
  return (
    <>
      <h2>Replay with other settings</h2>
      <p class="muted">The rules run again over {windowText(window)}. Nothing is stored.</p>
      <form key={view.set} class="what-if" onSubmit={onSubmit} autocomplete="off">
        {fields.map(({ key, label, example }) => (
          <label key={key} class="field">
            {label}
            <input name={key} placeholder={`e.g. ${example}`} defaultValue={settings[key]} />
          </label>
        ))}
        <label class="field whole">
          Other settings
          <input
            name="others"
            placeholder="e.g. findings.ScaleStuck.after=5m"
            spellcheck={false}
            defaultValue={others.map((pair) => pair.join("=")).join(" ")}
          />
        </label>
        <button class="primary">Replay</button>
      </form>
      {view.set && <Outcome key={view.set} view={view} window={window} settings={settings} />}
    </>
  );
}

const subjectOf = (item: Derived) => ("target" in item ? item.target : item.subject);

function Outcome({ view, window, settings }: { view: View; window: Window; settings: Record<string, string> }) {
  const body = JSON.stringify({ ...poolIn(view), ...window, set: settings });
  const post = async (signal: AbortSignal) =>
    (await (await request(route("replays"), { method: "POST", body, signal })).json()) as Replay;
  const replay = useAnswer(body, post, false);
  // A replay is of one pool or of the whole fleet.
  const here = (items: Derived[]) =>
    items.filter((item) => !view.cluster || clusterOf(subjectOf(item)) === view.cluster);
  return (
    <Loaded query={replay}>
      {({ added, removed, moved, ...coverage }) => (
        <>
          <p class="notice">
            The recorded world does not react: a Machine that was deleted is still deleted, whatever the rules would
            have said.
          </p>
          <Unrecorded answer={coverage} />
          {here([...added, ...removed, ...moved]).length === 0 && (
            <Empty title="No difference">The same actions and findings, at the same times.</Empty>
          )}
          <Differences title="Would not have happened" sign="−" items={here(removed)} />
          <Differences title="Would also have happened" sign="+" items={here(added)} />
          <Differences title="Would have moved" sign="↔" items={here(moved)} />
        </>
      )}
    </Loaded>
  );
}

function shiftText({ openedAt, recorded }: Derived): string {
  if (!recorded) return "";
  const shift = millis(openedAt) - millis(recorded.openedAt);
  return shift === 0 ? ", ends otherwise" : `, ${durationText(Math.abs(shift))} ${shift > 0 ? "later" : "earlier"}`;
}

function Differences({ title, sign, items }: { title: string; sign: string; items: Derived[] }) {
  const view = useView();
  if (items.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3>
        {title} ({items.length})
      </h3>
      <Few of={items} first={20}>
        {(shown) =>
          shown.map((item, index) => (
            <Link key={index} to={{ ...view, at: item.openedAt }} class="entry">
              <span class="spread">
                <strong>
                  {sign} {item.type}
                </strong>
                <span class="muted">
                  <When time={item.openedAt} />
                  {shiftText(item)}
                </span>
              </span>
              {subjectOf(item).name}
              <small>{capitalised("target" in item ? item.message || item.reason : item.summary)}</small>
            </Link>
          ))
        }
      </Few>
    </section>
  );
}
