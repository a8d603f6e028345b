import { iconButton } from "../ui/controls.js";
import { COMMAND, isCommand } from "../ui/keys.js";
import { continueList, indent, isIndentable, isUrl, makeLink, outdent, toggleMark, toggleTask } from "./typing.js";

const COMMANDS = [
  { icon: "bold", label: "Bold", key: "B", edit: toggleMark("**") },
  { icon: "italic", label: "Italic", key: "I", edit: toggleMark("*") },
  { icon: "link", label: "Link", key: "K", edit: makeLink },
  { icon: "task", label: "Task", key: "Enter", edit: toggleTask },
  { icon: "outdent", label: "Outdent", edit: outdent },
  { icon: "indent", label: "Indent", edit: indent },
];

const selectionOf = (textarea) => ({ text: textarea.value, start: textarea.selectionStart, end: textarea.selectionEnd });

/** Make an edit as if it were typed. Unlike setting the value, this keeps the browser's undo history. */
export function applyEdit(textarea, { from, to, insert, select }) {
  textarea.focus();
  textarea.setSelectionRange(from, to);
  if (insert || from < to) document.execCommand(insert ? "insertText" : "delete", false, insert);
  if (select) textarea.setSelectionRange(...select);
}

/** Bind the formatting keys to a textarea, and return buttons that do the same. */
export function formatting(textarea) {
  let escaped = false;

  function instead(event, edit) {
    if (!edit || event.defaultPrevented) return;
    event.preventDefault();
    applyEdit(textarea, edit);
  }

  textarea.addEventListener("keydown", (event) => {
    const selection = selectionOf(textarea);
    // AltGr arrives as Ctrl and Alt, and types a letter.
    const command = !event.altKey && !event.shiftKey && COMMANDS.find(({ key }) => key && isCommand(event, key.toLowerCase()));
    if (command) instead(event, command.edit(selection));
    else if (event.key === "Tab" && !escaped && isIndentable(selection)) instead(event, (event.shiftKey ? outdent : indent)(selection));
    else if (event.key === "Enter" && event.shiftKey) instead(event, { from: selection.start, to: selection.end, insert: "\n" });
    // After Escape, Tab always leaves the editor.
    if (event.key !== "Shift") escaped = event.key === "Escape";
  });
  // Phone keyboards do not report Enter as a key.
  textarea.addEventListener("beforeinput", (event) => {
    if (event.inputType === "insertLineBreak") instead(event, continueList(selectionOf(textarea)));
  });
  textarea.addEventListener("paste", (event) => {
    const [pasted, selection] = [event.clipboardData.getData("text"), selectionOf(textarea)];
    const selected = selection.text.slice(selection.start, selection.end);
    if (isUrl(pasted) && /^[^\n[\]]+$/.test(selected) && !isUrl(selected)) instead(event, makeLink(selection, pasted));
  });

  return COMMANDS.map(({ icon, label, key, edit }) => iconButton(icon, label, {
    title: key ? `${label} (${COMMAND}${key})` : label,
    // Keeps a phone's keyboard open.
    onmousedown: (event) => event.preventDefault(),
    onclick: () => applyEdit(textarea, edit(selectionOf(textarea))),
  }));
}
