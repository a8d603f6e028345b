// What the editor's keys do to markdown. Each function takes `{ text, start, end }`, the text and its
// selection, and returns an edit, or null to leave the key to the browser. An edit replaces `from` up
// to `to` with `insert`, and then selects `select`, a pair of offsets.

const ITEM = /^((?:[ \t]*>)*[ \t]*)(?:([-*+]|\d{1,9}[.)])([ \t]+)(\[.\](?: |$))?)?/;
const FENCE = /^[ \t>]*(?:```|~~~)/gm;

const lineStart = (text, at) => (at ? text.lastIndexOf("\n", at - 1) + 1 : 0);
const lineEnd = (text, at) => `${text}\n`.indexOf("\n", at);
const caretAfter = (from, to, insert) => ({ from, to, insert, select: [from + insert.length, from + insert.length] });
const isInCode = (text, at) => (text.slice(0, at).match(FENCE)?.length ?? 0) % 2 === 1;

/** Enter: start the next item of a list or quote. On an empty item, outdent it or end the list. */
export function continueList(selection) {
  const { text, start, end } = selection;
  const from = lineStart(text, start);
  const line = text.slice(from, lineEnd(text, start));
  const [prefix, lead, marker, gap, box] = ITEM.exec(line);
  if ((!marker && !lead.includes(">")) || start < from + prefix.length || isInCode(text, from)) return null;
  if (line === prefix && start === end) {
    return marker && /^[ \t]+$/.test(lead) ? outdent(selection) : caretAfter(from, start, marker ? lead : "");
  }
  const next = marker ? marker.replace(/\d+/, (number) => Number(number) + 1) + gap + (box ? "[ ] " : "") : "";
  return caretAfter(start, end, `\n${lead}${next}`);
}

function editLines({ text, start, end }, change) {
  // A selection that ends at the start of a line does not include that line.
  const [from, to] = [lineStart(text, start), lineEnd(text, end > start && text[end - 1] === "\n" ? end - 1 : end)];
  const insert = text.slice(from, to).split("\n").map(change).join("\n");
  const caret = Math.max(from, start + insert.length - (to - from));
  return { from, to, insert, select: start === end ? [caret, caret] : [from, from + insert.length] };
}

/** Indent as the note's lists already do. Four spaces nest under any marker, as a tab does. */
const indentOf = (text) => (/^ +(?:[-*+]|\d+[.)]) /m.test(text) && !/^\t/m.test(text) ? "    " : "\t");

export const indent = (selection) => editLines(selection, (line) => line.replace(/^(?:> ?)*/, `$&${indentOf(selection.text)}`));

export const outdent = (selection) => editLines(selection, (line) => line.replace(/^((?:> ?)*)(?:\t| {1,4})/, "$1"));

/** Whether Tab should indent. Elsewhere it moves the focus, as keyboard users expect. */
export function isIndentable({ text, start, end }) {
  const from = lineStart(text, start);
  return text.slice(start, end).includes("\n") || Boolean(ITEM.exec(text.slice(from, lineEnd(text, start)))[2]) || isInCode(text, from);
}

/** Make each line a task, or tick or untick one that already is. */
export const toggleTask = (selection) => editLines(selection, (line) => {
  const [prefix, lead, marker = "-", gap = " ", box] = ITEM.exec(line);
  return `${lead}${marker}${gap}${box?.[1] === " " ? "[x]" : "[ ]"} ${line.slice(prefix.length)}`;
});

/** Put `mark` around the selection, or take it away if it is there. */
export const toggleMark = (mark) => ({ text, start, end }) => {
  const selected = text.slice(start, end);
  const from = start + (selected.trim() ? selected.length - selected.trimStart().length : 0);
  const words = selected.trim();
  const to = words ? from + words.length : end;
  const stars = Math.min(/\**$/.exec(text.slice(Math.max(0, from - 3), from))[0].length, /^\**/.exec(text.slice(to, to + 3))[0].length);
  // One star is italic, two are bold, and three are both.
  if (stars === mark.length || stars === 3) {
    return { from: from - mark.length, to: to + mark.length, insert: words, select: [from - mark.length, from - mark.length + words.length] };
  }
  return { from, to, insert: mark + words + mark, select: [from + mark.length, from + mark.length + words.length] };
};

export const isUrl = (text) => /^https?:\/\/\S+$/.test(text);

/** Make the selection a link, with the caret in the part that is still missing. */
export function makeLink({ text, start, end }, url = "") {
  const selected = text.slice(start, end);
  const [words, address] = isUrl(selected) ? ["", selected] : [selected, url];
  const insert = `[${words}](${address})`;
  const caret = start + (words ? insert.length - (address ? 0 : 1) : 1);
  return { from: start, to: end, insert, select: [caret, caret] };
}
