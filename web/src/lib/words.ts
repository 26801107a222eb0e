export const grouped = (count: number): string => count.toLocaleString("en");

export const plural = (count: number, noun: string): string => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const bareName = (qualified: string): string => qualified.slice(qualified.lastIndexOf("/") + 1);

export const namespaceOf = (qualified: string): string => qualified.split("/")[0] ?? "";

export const classes = (...names: (string | false | null | undefined)[]): string => names.filter(Boolean).join(" ");
