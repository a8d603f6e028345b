import { reportDecision } from "../activity/undo.js";
import { errorMessage } from "../api/http.js";
import { banner, button, datalist, disableWhile, input, withCodeSpans } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count, folderOf } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { region } from "../ui/region.js";

const FIRST_ENTRIES = 6;
// The reasons that one click can lift. The server's sentences for these name a command instead.
const ALLOWABLE = {
  forbidden: "Hidden in this vault's settings.",
  private_folder: "Its name suggests that it is private.",
  daily_folder: "Obsidian's folder for daily notes.",
  date_name: "Named by a date, as daily notes are.",
  imported: "Imported conversations.",
};

/** Files or folders, each with a reason and perhaps a control. A long list unfolds on request. */
export function pathList(entries, control = () => null) {
  const row = (entry) => h("li",
    h("div", h("code", entry.path), entry.files > 1 && h("small", ` · ${count(entry.files, "file")}`), h("p.hint", ALLOWABLE[entry.reason] ?? withCodeSpans(entry.why ?? entry.reason ?? ""))),
    control(entry));
  const rest = entries.slice(FIRST_ENTRIES);
  const more = h("li", button(`Show ${rest.length.toLocaleString("en")} more`, { kind: "quiet", onclick: () => more.replaceWith(...rest.map(row)) }));
  return h("ul.card.paths", entries.slice(0, FIRST_ENTRIES).map(row), rest.length && more);
}

/** What agents cannot see in a vault. One click allows an entry, and one field hides a note or a folder. */
export function privacyPanel(vault) {
  const listing = h("div.stack");
  const problem = h("div");
  const path = input({ "aria-label": "Note or folder to hide", placeholder: "A note or folder to hide", oninput: suggest, onfocus: suggest, onkeydown });
  const suggestions = datalist(path, []);

  async function change(request, done) {
    fill(problem);
    try {
      reportDecision(vault, done, await vault.post("/privacy", request));
      if (request.hide?.[0] === path.value.trim()) path.value = "";
    } catch (error) {
      // A toast would be behind the modal that this panel may be in.
      fill(problem, banner("error", withCodeSpans(errorMessage(error))));
    }
    await refresh();
  }

  const allow = (entry) => change({ allow: [entry] }, `Agents can now see ${entry}`);
  const hide = (entry) => change({ hide: [entry] }, `Agents can no longer see ${entry}`);

  const hideTyped = () => (path.value.trim() ? hide(path.value.trim()) : path.focus());

  function onkeydown(event) {
    if (event.key !== "Enter") return;
    // The panel may be inside another form.
    event.preventDefault();
    hideTyped();
  }

  async function suggest() {
    const { folders, notes } = await vault.get("/folder", { path: folderOf(path.value) });
    fill(suggestions, [...folders, ...notes].map((each) => h("option", { value: each.path })));
  }

  const action = (label, work) => (entry) => button(label, { "aria-label": `${label}: ${entry.path}`, onclick: disableWhile(() => work(entry.path)) });
  const refresh = region(listing, () => vault.get("/privacy"), ({ hiddenGroups, allowed }) => [
    hiddenGroups.length
      ? pathList(hiddenGroups, (entry) => (canBeAllowed(entry) ? action("Let agents see", allow)(entry) : icon("hidden")))
      : h("p.lead", "Nothing is hidden: agents can read every note."),
    allowed.length && pathList(allowed.map((each) => ({ path: each, reason: "You let agents see this." })), action("Hide", hide)),
  ]);
  refresh();
  return {
    refresh,
    element: h("section.stack", { "aria-label": "Hidden from agents" },
      listing,
      problem,
      h("div.inline-form", path, suggestions, button("Hide", { icon: "hidden", onclick: hideTyped }))),
  };
}

export const canBeAllowed = ({ reason }) => Object.hasOwn(ALLOWABLE, reason);
