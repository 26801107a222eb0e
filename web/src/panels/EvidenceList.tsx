import type { Evidence } from "../api/types";
import { useView } from "../lib/view";
import { capitalised } from "../lib/words";
import { ActorName } from "../ui/Actor";
import { Badge } from "../ui/Badge";
import { Few } from "../ui/Few";
import { Link } from "../ui/Link";
import { When } from "../ui/When";

/** Each opens its event above the present panel, and takes the cursor there. */
export function EvidenceList({ title, items }: { title: string; items: (Evidence & { note?: string })[] }) {
  const view = useView();
  if (items.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <Few of={items} first={30}>
        {(shown) => (
          <ol class="trail">
            {shown.map(({ seq, time, summary, actor, note, foundAfter }, index) => (
              <li key={index}>
                <Link to={{ ...view, event: String(seq), at: time }} class="entry">
                  <span class="spread muted">
                    <When time={time} />
                    {foundAfter ? <Badge tone="quiet">found after a gap</Badge> : note}
                  </span>
                  {capitalised(summary)}
                  <small>
                    <ActorName actor={actor} />
                  </small>
                </Link>
              </li>
            ))}
          </ol>
        )}
      </Few>
    </section>
  );
}
