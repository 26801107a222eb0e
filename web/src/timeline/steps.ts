export interface Step {
  x: number;
  value: number;
}

/** The corners of a step function that holds its last value until `end`, as `x,y` pairs for SVG. */
export function corners(steps: Step[], end: number, y: (value: number) => number): string[] {
  return steps.flatMap(({ x, value }, index) =>
    [x, steps[index + 1]?.x ?? end].map((each) => `${each.toFixed(2)},${y(value).toFixed(2)}`),
  );
}

/** The outline of the area between two lines of corners. */
export const between = (upper: string[], lower: string[]): string => [...upper, ...lower.toReversed()].join(" ");
