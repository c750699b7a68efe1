// Recording real rolls.

import { newestOnly, post } from "./api.js";
import { byId, details, download, element, showErrors } from "./dom.js";
import { recall, remember } from "./storage.js";

export class Tally {
  #die = recall("tally die", "20");
  #faces = [];
  #newest = newestOnly();
  #entry = byId("tally-entry");

  constructor() {
    const die = byId("tally-die");
    die.value = this.#die;
    die.addEventListener("change", () => {
      [this.#die, this.#faces] = [die.value.trim(), []];
      byId("pad").replaceChildren();
      remember("tally die", this.#die);
      this.#judge();
    });
    addEventListener("storage", ({ key }) => key === `rolls of ${this.#die}` && this.#judge());
    this.#entry.addEventListener("input", () => this.#typed(false));
    byId("tally-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#typed(true);
    });
    byId("tally").addEventListener("keydown", (event) => this.#pressed(event));
    byId("tally-undo").addEventListener("click", () => this.#undo());
    byId("tally-clear").addEventListener("click", () => {
      if (this.#rolls.length) remember(`cleared from ${this.#die}`, this.#rolls);
      this.#update([]);
    });
    byId("tally-save").addEventListener("click", () => download("rolls.csv", new Blob([asCsv(this.#die, this.#rolls)])));
    this.#judge();
  }

  /** Each die keeps its own. They are read afresh, since another tab may have added some. */
  get #rolls() {
    return recall(`rolls of ${this.#die}`, []);
  }

  /** Typing on the pad goes to the entry, and Backspace with nothing typed undoes. */
  #pressed({ key, target, ctrlKey, metaKey, repeat }) {
    if (target === byId("tally-die") || ctrlKey || metaKey) return;
    if (key === "Backspace" && !this.#entry.value && !repeat) this.#undo();
    else if (/^\S$/u.test(key)) this.#entry.focus();
  }

  #typed(entered) {
    const typed = this.#entry.value.trimStart().toLowerCase();
    const text = typed.trim();
    const finished = entered || (typed !== text && !this.#faces.some((face) => face.startsWith(typed)));
    const possible = this.#faces.filter((face) => face.startsWith(text));
    if (!text) return;
    if (possible.includes(text) && (finished || possible.length === 1)) this.#record(text);
    else if (finished && possible.length === 1) this.#record(possible[0]);
    else if (finished || !possible.length) {
      showErrors(byId("tally-errors"), [{ message: `"${text}" is not a face of this die, and was not recorded.` }]);
      this.#entry.value = "";
    }
  }

  #record(face) {
    this.#entry.value = "";
    this.#update([...this.#rolls, face]);
  }

  #undo() {
    if (this.#rolls.length) return this.#update(this.#rolls.slice(0, -1));
    this.#update(recall(`cleared from ${this.#die}`, []));
    remember(`cleared from ${this.#die}`, []);
  }

  #update(rolls) {
    remember(`rolls of ${this.#die}`, rolls);
    this.#judge();
  }

  #judge() {
    const rolls = this.#rolls;
    const counted = `${rolls.length} ${rolls.length === 1 ? "roll" : "rolls"}`;
    byId("tally-count").textContent = rolls.length ? `${counted}, the last ${rolls.at(-1)}` : counted;
    this.#newest(
      async (signal) => (await post("tally", { die: this.#die, rolls }, signal)).json(),
      (answer) => this.#show(answer),
      ({ errors }) => showErrors(byId("tally-errors"), errors),
    );
  }

  #show({ faces, section }) {
    if (!this.#faces.length) {
      this.#faces = faces;
      byId("pad").append(...faces.map((face) => element("button", { click: () => this.#record(face) }, face)));
    }
    showErrors(byId("tally-errors"), []);
    byId("tally-verdict").textContent = section?.verdict ?? "";
    byId("tally-details").replaceChildren(...(section ? details(section) : []));
  }
}

/** A label that a spreadsheet would take for a formula is kept as text. */
function asCsv(die, rolls) {
  const inert = (roll) => (/^[=+\-@]/.test(roll) && Number.isNaN(Number(roll)) ? `'${roll}` : roll);
  const cell = (text) => (/[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return [cell(`# faces: ${die}`), "roll", ...rolls.map((roll) => cell(inert(roll))), ""].join("\n");
}
