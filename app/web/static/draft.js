// The design being edited: the table of a design file, and which of its dice is in view.

import { recall, remember } from "./storage.js";

const MOST_UNDOS = 50;

export class Draft extends EventTarget {
  #now = recall("draft", { design: { dice: [{ die: "d20" }] }, chosen: 0 });
  #past = recall("past", []);

  get state() {
    return structuredClone(this.#now);
  }

  get count() {
    return this.#now.design.dice.length;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  /** A die's own entry outranks the top of the table, where `name` is the set's. */
  get(key) {
    const { design, chosen } = this.#now;
    return design.dice[chosen][key] ?? (key === "name" ? undefined : design[key]);
  }

  /** `of` is "set", "die" or "either". Undefined takes the option back to its default. */
  set(key, value, of) {
    const { design, chosen } = this.state;
    const entry = design.dice[chosen];
    if (of !== "set" && key !== "name" && key in design && (of === "die" || this.count === 1)) {
      for (const other of design.dice) other[key] ??= design[key];
      delete design[key];
    }
    const own = of !== "set" && (of === "die" || this.count === 1);
    if (!own) for (const other of design.dice) delete other[key];
    (own ? entry : design)[key] = value;
    this.replace(design, chosen);
  }

  replace(design, chosen = 0) {
    if (JSON.stringify({ design, chosen }) === JSON.stringify(this.#now)) return;
    this.#past = [...this.#past, this.#now].slice(-MOST_UNDOS);
    this.#become({ design, chosen });
  }

  choose(chosen) {
    this.#become({ ...this.#now, chosen });
  }

  undo() {
    this.#become(this.#past.pop());
  }

  #become(state) {
    this.#now = JSON.parse(JSON.stringify(state));
    this.dispatchEvent(new Event("change"));
    remember("draft", this.#now);
    remember("past", this.#past);
  }
}
