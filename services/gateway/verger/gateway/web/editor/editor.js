import { errorMessage } from "../api/http.js";
import { proposalAt, triage } from "../inbox/triage.js";
import { missing } from "../notes/note.js";
import { paneBar, toNote, wasDeleted } from "../notes/pane.js";
import { banner, button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { COMMAND, isCommand } from "../ui/keys.js";
import { failure } from "../ui/region.js";
import { toast } from "../ui/toast.js";
import { revealCaret } from "./caret.js";
import { completion } from "./completion.js";
import { conflict } from "./conflict.js";
import { draft } from "./drafts.js";
import { formatting } from "./formatting.js";
import { asStored, asTyped } from "./lines.js";
import { pictures } from "./pictures.js";
import { preview } from "./preview.js";

const GONE = "This note was moved or deleted while you were editing. Your text is kept in this browser.";

export function pane(vault, path, signal) {
  const element = h("div.editor");
  const start = () => vault.read(path).then(
    (current) => signal.aborted || new Editor(vault, path, signal).open(element, current),
    (error) => fill(element, error.status === 404 ? missing(vault, path) : failure(error, start)));
  start();
  return element;
}

/** Edits one note. Each keystroke is stored as a draft, and a save sends the ETag that it started from. */
class Editor {
  #base;
  #conflict;
  #drafted = null;
  #draftNotStored = false;
  #saving = false;
  #status = h("span.hint", { role: "status" });
  #notice = h("div.notices");
  #deciding = h("div.triage-slot");
  #theirs = h("div.theirs");
  #textarea = h("textarea.source", { "aria-label": "Note text", dir: "auto", oninput: () => this.#storeDraft() });
  #discardButton = button("Discard", { kind: "quiet", onclick: () => this.#discard() });
  #saveButton = button("Save", { kind: "primary", title: `${COMMAND}S`, onclick: () => this.#save() });

  constructor(vault, path, signal) {
    Object.assign(this, { vault, path, signal, draft: draft(vault.id, path) });
  }

  open(element, current) {
    const { vault, path, signal } = this;
    const unsaved = this.draft.read();
    this.#drafted = unsaved;
    const reading = vault.href("notes", toNote(path));
    const rendered = preview(vault, path, this.#textarea, signal);
    fill(element,
      paneBar(reading, path, this.#status, this.#discardButton, button("Close", { kind: "quiet", href: reading, "data-desktop": true }), this.#saveButton),
      this.#notice,
      this.#deciding,
      h("div.format-bar", { role: "group", "aria-label": "Formatting" }, formatting(this.#textarea), pictures(vault, path, this.#textarea), rendered.toggle),
      h("div.versions",
        h("section.version", h("h2", "Your version"), this.#textarea, completion(vault, this.#textarea)),
        rendered.element,
        this.#theirs));
    this.#rebase(unsaved?.base ?? current, unsaved?.text ?? asTyped(current.content));
    this.#compare(current);
    this.#textarea.focus();
    if (current.note.inInbox) this.#offerTriage();

    vault.onChange(signal, (events) => this.#onChange(events));
    this.draft.follow(signal, (elsewhere) => this.#followOtherTab(elsewhere));
    addEventListener("beforeunload", (event) => this.#draftNotStored && event.preventDefault(), { signal });
    addEventListener("keydown", (event) => {
      if (!isCommand(event, "s")) return;
      event.preventDefault();
      this.#save();
    }, { signal });
  }

  async #offerTriage() {
    const { vault, path, signal } = this;
    const proposal = await proposalAt(vault, path);
    const open = (note) => signal.aborted || vault.go("notes", toNote(note), { replace: true });
    fill(this.#deciding, proposal && triage(vault, [proposal], open, { etagOf: () => this.#base.etag }).bar);
    this.#showState();
  }

  get #dirty() {
    return this.#textarea.value !== asTyped(this.#base.content);
  }

  #storeDraft() {
    const next = this.#dirty ? { text: this.#textarea.value, base: this.#base } : null;
    // Another tab shares the draft, so only a change made here may touch it.
    if (next?.text !== this.#drafted?.text || next?.base.etag !== this.#drafted?.base.etag) {
      this.#drafted = next;
      if (!next) this.draft.clear();
      this.#draftNotStored = Boolean(next) && !this.draft.write(next);
    }
    fill(this.#status, next && (this.#draftNotStored ? "Too large to keep as a draft: save before you leave" : "Unsaved"));
    this.#showState();
  }

  /** Show what another tab has typed into this note. No draft means that it saved or discarded. */
  #followOtherTab(elsewhere) {
    if (this.#draftNotStored) return;
    const outdated = !elsewhere || this.#conflict;
    this.#drafted = elsewhere;
    this.#rebase(elsewhere?.base ?? this.#base, elsewhere?.text ?? asTyped(this.#base.content));
    if (outdated) this.#reload();
  }

  #showState() {
    const dirty = this.#dirty;
    this.#discardButton.hidden = !dirty;
    this.#saveButton.disabled = Boolean(this.#conflict);
    // A decision is about the saved text, and would leave the typed text behind.
    for (const control of this.#deciding.querySelectorAll("button")) control.disabled = dirty;
    this.#conflict?.update();
  }

  #rebase({ content, etag }, text) {
    this.#base = { content, etag };
    this.#conflict = undefined;
    fill(this.#notice);
    fill(this.#theirs);
    if (this.#textarea.value !== text) this.#textarea.value = text;
    this.#storeDraft();
  }

  #compare(current) {
    const theirs = asTyped(current.content);
    if (current.content === this.#base.content) return this.#rebase(current, this.#textarea.value);
    if (!this.#dirty || theirs === this.#textarea.value) return this.#rebase(current, theirs);
    this.#conflict = conflict({
      base: this.#base.content,
      theirs,
      mine: () => this.#textarea.value,
      resolve: (text) => {
        this.#rebase(current, text);
        return this.#save();
      },
      discard: () => this.#discard(current),
    });
    fill(this.#notice, this.#conflict.notice);
    fill(this.#theirs, this.#conflict.version).querySelector("ins")?.scrollIntoView({ block: "center" });
    revealCaret(this.#textarea);
    return this.#storeDraft();
  }

  async #onChange(events) {
    const deleted = wasDeleted(events, this.path);
    if (deleted) fill(this.#notice, banner("error", GONE));
    else if (deleted === false || events.some(({ type }) => type === "resync")) await this.#reload();
  }

  async #reload() {
    const base = this.#base;
    try {
      const current = await this.vault.read(this.path);
      if (base === this.#base && !this.signal.aborted) this.#compare(current);
    } catch (error) {
      this.#showError(error);
    }
  }

  #showError(error) {
    fill(this.#notice, banner("error", error.status === 404 ? GONE : errorMessage(error)));
  }

  #discard(current = this.#base) {
    const [base, text] = [this.#base, this.#textarea.value];
    const restore = () => {
      this.#rebase(base, text);
      if (this.signal.aborted) this.vault.go("notes", toNote(this.path, "edit"));
      else this.#reload();
    };
    this.#rebase(current, asTyped(current.content));
    toast("Your changes were discarded", { action: button("Bring them back", { onclick: restore }) });
  }

  async #save() {
    if (this.#conflict || this.#saving) return;
    if (this.#dirty && !(await this.#store())) return;
    // Whatever was typed while the save was under way stays in the editor.
    if (!this.#dirty && !this.signal.aborted) this.vault.go("notes", toNote(this.path), { replace: true });
  }

  async #store() {
    const content = asStored(this.#textarea.value, this.#base.content);
    this.#saving = true;
    try {
      const { etag, warnings } = await this.vault.save(this.path, content, this.#base.etag);
      this.#rebase({ content, etag }, this.#textarea.value);
      toast("Saved", { detail: warnings.join(" ") });
      return true;
    } catch (error) {
      if (error.status === 412) await this.#reload();
      if (!this.#conflict) this.#showError(error);
      return false;
    } finally {
      this.#saving = false;
    }
  }
}
