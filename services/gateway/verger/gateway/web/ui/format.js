export const nameOf = (path) => path.slice(path.lastIndexOf("/") + 1).replace(/\.md$/i, "");

export const isNote = (path) => /\.md$/i.test(path);

export const isPdf = (path) => /\.pdf$/i.test(path);

export const folderOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Text as a reader sees it: `[[target|shown]]` becomes `shown`. */
export const withoutBrackets = (text) => text.replace(/!?\[\[(?:[^[\]|]*\|)?([^[\]]*)\]\]/g, "$1");

/** Text without the backslashes that keep its punctuation from being read as markdown. */
export const withoutEscapes = (text) => text.replace(/\\([!-/:-@[-`{-~])/g, "$1");

/** A short piece of markdown without its list marker, link targets and emphasis. */
export const plainText = (text) =>
  withoutBrackets(text).replace(/^[ \t>]*(?:(?:[-*+] )?\[.\] |[-*+] |#+ )/gm, "").replace(/!?\[([^[\]]*)\]\([^()]*\)/g, "$1").replace(/\*\*|==|`/g, "");

export function day(time) {
  const date = new Date(time);
  const daysAgo = Math.round((new Date().setHours(0, 0, 0, 0) - new Date(time).setHours(0, 0, 0, 0)) / 864e5);
  return ["Today", "Yesterday"][daysAgo] ?? date.toLocaleDateString([], { dateStyle: "medium" });
}

export const timeOfDay = (time) => new Date(time).toLocaleTimeString([], { timeStyle: "short" });

export const dayAndTime = (time) => `${day(time)}, ${timeOfDay(time)}`;

/** A search filter, as in `tag:sea` or `folder:"Old notes"`. */
export const filterWord = (key, value) => `${key}:${/^[^\s"]+$/.test(value) ? value : `"${value}"`}`;

/** A time as briefly as a list can show it: the hour for today, else the day. */
export const shortTime = (time) => (day(time) === "Today" ? timeOfDay(time) : day(time));
