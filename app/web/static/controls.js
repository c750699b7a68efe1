// The options panel, made from the server's description of a design.

import { byId, element, onFiles } from "./dom.js";

const PAUSE = 350; // ms of no typing before a change counts
const DIE = { key: "die", flag: "die", group: "Die", kind: "text", of: "die", description: "d2 to d120, d%, or a shape" };

const quoted = (item) => (/^$|[",]/.test(item) ? `"${String(item).replaceAll('"', '""')}"` : item);
const asText = (value) => (Array.isArray(value) ? value.map(quoted).join(",") : String(value ?? ""));

export class Controls {
  #rows = new Map();
  #draft;

  constructor(menu, draft, useFont) {
    this.#draft = draft;
    byId("shapes").append(...menu.shapes.map((value) => element("option", { value })));
    const groups = {};
    for (const control of [DIE, ...menu.controls]) {
      groups[control.group] ??= element("details", {}, element("summary", {}, control.group));
      groups[control.group].append(this.#row(control));
    }
    byId("options").append(...Object.values(groups));
    groups.Die.open = groups.Marks.open = true;

    const upload = element("input", { id: "font-file", type: "file", accept: ".ttf,.otf,.ttc,.woff,.woff2" });
    onFiles(upload, ([file]) => useFont(file));
    byId("option-font").after(element("label", { class: "button" }, "Upload a font", upload));
  }

  set(key, value) {
    const { of } = this.#rows.get(key).control;
    this.#draft.set(key, value, of === "either" && byId("this-die").checked ? "die" : of);
  }

  /** Shows the draft's values, but leaves alone what is being typed. */
  refresh() {
    byId("scope").hidden = this.#draft.count < 2;
    for (const { control, input, typing } of this.#rows.values()) {
      const value = this.#draft.get(control.key);
      if (control.kind === "switch") input.checked = value ?? control.default;
      else if (control.kind === "choice") input.value = String(value ?? control.default ?? "").toLowerCase();
      else if (!typing && !(input === document.activeElement && this.#read(control, input) === value)) {
        input.value = asText(value);
      }
    }
  }

  /** Puts each error beside its control. */
  showErrors(errors) {
    for (const [key, { input, error }] of this.#rows) {
      error.textContent = errors.filter((each) => each.key === key).map((each) => each.message).join(" ");
      input.setAttribute("aria-invalid", Boolean(error.textContent));
      if (error.textContent) input.closest("details").open = true;
    }
  }

  #row(control) {
    const { key } = control;
    const input = this.#input(control);
    input.id = `option-${key}`;
    input.setAttribute("aria-describedby", `error-${key} hint-${key}`);
    const row = { control, input, error: element("p", { id: `error-${key}`, class: "error" }), typing: null };
    const commit = () => {
      row.typing = clearTimeout(row.typing);
      this.set(key, this.#read(control, input));
    };
    input.addEventListener("change", commit);
    input.addEventListener("input", () => {
      clearTimeout(row.typing);
      row.typing = setTimeout(commit, PAUSE);
    });
    addEventListener("pagehide", () => row.typing && commit());
    this.#rows.set(key, row);
    const label = element("label", { for: input.id }, control.flag.replaceAll("-", " "));
    const hint = element("p", { id: `hint-${key}`, class: "hint" }, control.description);
    return element("div", { class: "control" }, label, input, row.error, hint);
  }

  #input({ key, kind, choices, least, most, default: usual }) {
    if (kind === "switch") return element("input", { type: "checkbox" });
    if (kind === "choice") {
      const values = usual ? choices : ["", ...choices];
      return element("select", {}, ...values.map((value) => element("option", { value }, value || "default")));
    }
    const common = { placeholder: asText(usual), autocomplete: "off" };
    if (kind === "number" || kind === "whole") {
      const step = kind === "whole" ? 1 : "any";
      return element("input", { ...common, type: "number", min: least, max: most, step });
    }
    return element("input", { ...common, list: ["die", "shape"].includes(key) ? "shapes" : null });
  }

  /** As typed: the server checks it. What is empty is left unset. */
  #read({ kind }, input) {
    if (kind === "switch") return input.checked;
    return input.validity.badInput ? "?" : input.value || undefined;
  }
}
