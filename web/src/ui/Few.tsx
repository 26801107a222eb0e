import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { grouped } from "../lib/words";

/** Lays out the first items of a long list, and more on request. */
export function Few<T>(props: { of: T[]; first: number; children: (shown: T[]) => ComponentChildren }) {
  const [count, setCount] = useState(props.first);
  const hidden = props.of.length - count;
  return (
    <>
      {props.children(props.of.slice(0, count))}
      {hidden > 0 && (
        <button class="more" onClick={() => setCount(count + 200)}>
          Show more ({grouped(hidden)} left)
        </button>
      )}
    </>
  );
}
