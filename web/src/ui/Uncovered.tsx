import type { Moment } from "../api/types";

export function Uncovered({ moment }: { moment: Moment }) {
  return moment.covered ? null : (
    <p class="notice warning">Nothing was recorded at this moment. This is the last known state.</p>
  );
}
