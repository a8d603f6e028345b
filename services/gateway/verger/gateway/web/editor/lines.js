// The diff table has a cell for each pair of changed lines. Above this size, they become one hunk.
const MAX_CELLS = 4_000_000;

export const linesOf = (text) => text.replace(/^\ufeff/, "").split(/\r\n|\r|\n/);

/** A file's text as a textarea holds it. */
export const asTyped = (content) => linesOf(content).join("\n");

/** The hunks that turn `before` into `after`: lines `from` up to `to` become `lines`. */
export function hunks(before, after) {
  let start = 0;
  let [n, m] = [before.length, after.length];
  while (start < n && start < m && before[start] === after[start]) start++;
  while (n > start && m > start && before[n - 1] === after[m - 1]) [n, m] = [n - 1, m - 1];
  const [a, b] = [before.slice(start, n), after.slice(start, m)];
  if (a.length * b.length > MAX_CELLS) return [{ from: start, to: n, lines: b }];

  const common = commonLengths(a, b);
  const found = [];
  let hunk;
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    if (a[i] === b[j]) {
      [hunk, i, j] = [undefined, i + 1, j + 1];
      continue;
    }
    if (!hunk) {
      hunk = { from: start + i, to: start + i, lines: [] };
      found.push(hunk);
    }
    if (i === a.length || (j < b.length && common[i][j + 1] >= common[i + 1][j])) hunk.lines.push(b[j++]);
    else hunk.to = start + ++i;
  }
  return found;
}

function commonLengths(a, b) {
  const table = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      table[i][j] = a[i] === b[j] ? table[i + 1][j + 1] + 1 : Math.max(table[i + 1][j], table[i][j + 1]);
    }
  }
  return table;
}

function patched(lines, changes) {
  const parts = [];
  let at = 0;
  for (const { from, to, lines: added } of changes) {
    parts.push(lines.slice(at, from), added);
    at = to;
  }
  return [...parts, lines.slice(at)].flat();
}

/** Both sides' changes to `base`, or null if they changed the same lines. */
export function combine(base, mine, theirs) {
  const lines = linesOf(base);
  const distinct = new Map([theirs, mine].flatMap((text) => hunks(lines, linesOf(text))).map((hunk) => [JSON.stringify(hunk), hunk]));
  const changes = [...distinct.values()].sort((a, b) => a.from - b.from || a.to - b.to);
  if (changes.some((hunk, at) => at && hunk.from < changes[at - 1].to)) return null;
  return patched(lines, changes).join("\n");
}

/** Typed text as the file should hold it: a textarea drops the BOM and each line's own ending. */
export function asStored(typed, original) {
  const endings = original.match(/\r\n|\r|\n/g) ?? [];
  const usual = endings[0] ?? "\n";
  const before = linesOf(original);
  const changes = hunks(before, linesOf(typed)).map((hunk) => ({ ...hunk, lines: hunk.lines.map((line) => [line, usual]) }));
  const lines = patched(before.map((line, at) => [line, endings[at] ?? usual]), changes);
  return (original.startsWith("\ufeff") ? "\ufeff" : "") + lines.flat().slice(0, -1).join("");
}
