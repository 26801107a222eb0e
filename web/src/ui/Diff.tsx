import type { FieldChange } from "../api/types";
import { plural } from "../lib/words";
import { Few } from "./Few";

const valueText = (value: unknown): string =>
  typeof value === "string" && value ? value : JSON.stringify(value, null, 2);

/** What someone asked for comes first, then readiness, then what else was reported. Lists and bookkeeping come last. */
function rank({ path, old: before, new: after }: FieldChange): number {
  if (/managedFields|resourceVersion|[gG]eneration$|last(Transition|Heartbeat)Time$/.test(path)) return 4;
  if (/^(\w+ )?spec/.test(path) && !path.endsWith("providerIDList")) return 0;
  if (path.includes("conditions[Ready]")) return 1;
  return Array.isArray(before) || Array.isArray(after) ? 3 : 2;
}

interface Difference {
  removed?: string;
  added?: string;
  /** How many items of a list are on both sides. */
  kept?: number;
}

/** Of two lists, only the items that left and came: one ID among a thousand could not be found otherwise. */
function differenceOf({ old: before, new: after }: FieldChange): Difference {
  if (Array.isArray(before) && Array.isArray(after)) {
    const linesOf = (items: unknown[]) => new Set(items.map(valueText));
    const [old, now] = [linesOf(before), linesOf(after)];
    const removed = [...old].filter((line) => !now.has(line));
    const added = [...now].filter((line) => !old.has(line));
    // Else only their order or their repeats differ, which the whole lists show.
    if (removed.length + added.length > 0)
      return { removed: removed.join("\n"), added: added.join("\n"), kept: old.size - removed.length };
  }
  const whole = (value: unknown) => (value == null ? undefined : valueText(value));
  return { removed: whole(before), added: whole(after) };
}

export function Diff({ changes }: { changes: FieldChange[] }) {
  return (
    <Few of={changes.toSorted((a, b) => rank(a) - rank(b))} first={25}>
      {(shown) => (
        <ul class="diff">
          {shown.map((change, index) => {
            const { removed, added, kept = 0 } = differenceOf(change);
            return (
              <li key={index}>
                <code>
                  {change.path}
                  {kept > 0 && <span class="muted"> ({plural(kept, "item")} unchanged)</span>}
                </code>
                {removed && <del>{removed}</del>}
                {added && <ins>{added}</ins>}
              </li>
            );
          })}
        </ul>
      )}
    </Few>
  );
}
