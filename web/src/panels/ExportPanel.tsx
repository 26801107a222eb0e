import { useState } from "preact/hooks";
import { asProblem, request, route } from "../api/client";
import type { WindowCoverage } from "../api/types";
import { fullText, minute } from "../lib/time";
import { poolIn, useView } from "../lib/view";
import type { Window } from "../timeline/span";
import { Failure } from "../ui/Loaded";
import { Unrecorded } from "../ui/Uncovered";

const formats = [
  { format: "bundle", name: "Bundle", use: "One signed file, which verifies and replays offline" },
  { format: "csv", name: "CSV", use: "The change register: who changed what, from what to what" },
  { format: "jsonl", name: "JSON Lines", use: "The events as they are logged" },
  { format: "ocsf", name: "OCSF", use: "The events for a SIEM" },
];

export function windowText({ from, to }: Window): string {
  if (!from && !to) return "the whole log";
  return `${from ? fullText(from) : "the log's start"} to ${to ? fullText(to) : "now"}`;
}

interface Saved extends WindowCoverage {
  name: string;
}

/** A plain link could not carry the token, and would save a refusal as if it were the file. */
async function download(url: string): Promise<Saved> {
  const reply = await request(url);
  const link = document.createElement("a");
  link.download = /filename="(.+)"/.exec(reply.headers.get("Content-Disposition") ?? "")?.[1] ?? "poolbook";
  link.href = URL.createObjectURL(await reply.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), minute);
  return {
    name: link.download,
    covered: reply.headers.get("Poolbook-Covered") === "true",
    unrecordedSeconds: Number(reply.headers.get("Poolbook-Unrecorded-Seconds")),
  };
}

export function ExportPanel({ window }: { window: Window }) {
  const view = useView();
  const [status, setStatus] = useState<{ isBusy?: boolean; saved?: Saved; failure?: string }>({});
  const save = (format: string) => {
    setStatus({ isBusy: true });
    const scope = poolIn(view) ?? { cluster: view.cluster };
    download(route("export", { format, ...scope, ...window })).then(
      (saved) => setStatus({ saved }),
      (error: unknown) => setStatus({ failure: asProblem(error).message }),
    );
  };
  return (
    <>
      <h2>{view.pool ?? view.cluster ?? "The fleet"}</h2>
      <p class="muted">Covers {windowText(window)}. Each export is itself logged.</p>
      {formats.map(({ format, name, use }) => (
        <button key={format} class="choice" disabled={status.isBusy} onClick={() => save(format)}>
          <strong>{name}</strong>
          <small>{use}</small>
        </button>
      ))}
      <p role="status">{status.isBusy ? "Exporting…" : status.saved && `Saved ${status.saved.name}`}</p>
      {status.saved && <Unrecorded answer={status.saved} of="its period" />}
      {status.failure && <Failure detail={status.failure} />}
    </>
  );
}
