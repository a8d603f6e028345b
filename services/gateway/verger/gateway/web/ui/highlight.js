import { h } from "./dom.js";

/** Text in which the words of a query are marked. Filters are left out. */
export function highlighted(text, query) {
  const words = query.replace(/\S+:\S+|(?<!\S)-\S+/g, "").match(/[\p{L}\p{N}]{2,}/gu) ?? [];
  // In a question, the short words are mostly "the" and "how".
  const marked = words.length > 3 ? words.filter((word) => word.length > 3) : words;
  if (!marked.length) return text;
  return text.split(new RegExp(`(${marked.join("|")})`, "iu")).map((part, at) => (at % 2 ? h("mark", part) : part));
}
