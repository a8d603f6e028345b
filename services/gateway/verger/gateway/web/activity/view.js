import { empty, field, input, page, select } from "../ui/controls.js";
import { fill, h, childController } from "../ui/dom.js";
import { route } from "../ui/route.js";
import { feed } from "./feed.js";

const KINDS = [
  ["", "Everything"], ["append", "Appends"], ["propose", "Proposals"], ["propose_edit", "Proposed edits"], ["accept", "Accepted"],
  ["reject", "Rejected"], ["save", "Saves"], ["delete", "Deletions"],
];

export function mount(root, { vault, signal }) {
  const onchange = ({ target }) => vault.go("activity", { ...route(), [target.name]: target.value.trim() });
  const kind = select(KINDS, { name: "operation", onchange });
  const who = input({ type: "search", name: "actor", placeholder: "Anyone", onchange });
  const entries = h("div");
  let open;
  fill(root, page("Activity", "Who wrote what. Any write can be taken back.", null,
    h("div.fields", field("Show", kind), field("By", who)), entries));

  return ({ operation = "", actor = "" }) => {
    if (open?.operation === operation && open.actor === actor) return;
    open?.lifetime.abort();
    open = { operation, actor, lifetime: childController(signal) };
    kind.value = operation;
    who.value = actor;
    fill(entries, feed(vault, open.lifetime.signal, {
      load: async (paging) => (await vault.get("/activity", { operation, actor, ...paging })).entries,
      nothing: () => empty("activity", "Nothing here yet", "Writes by people and agents are listed as they happen."),
    }));
  };
}
