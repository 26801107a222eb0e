import type { FieldChange } from "../api/types";
import { Few } from "./Few";

const valueText = (value: unknown): string =>
  typeof value === "string" && value ? value : JSON.stringify(value, null, 2);

/** What someone asked for comes before what a controller reported, and bookkeeping comes last. */
const rank = ({ path }: FieldChange): number =>
  path.startsWith("spec") ? 0 : /^metadata\.(managedFields|resourceVersion|generation)/.test(path) ? 2 : 1;

export function Diff({ changes }: { changes: FieldChange[] }) {
  return (
    <Few of={changes.toSorted((a, b) => rank(a) - rank(b))} first={25}>
      {(shown) => (
        <ul class="diff">
          {shown.map((change, index) => (
            <li key={index}>
              <code>{change.path}</code>
              {change.old != null && <del>{valueText(change.old)}</del>}
              {change.new != null && <ins>{valueText(change.new)}</ins>}
            </li>
          ))}
        </ul>
      )}
    </Few>
  );
}
