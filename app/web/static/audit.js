// Auditing a mesh or G-code.

import { newestOnly, post } from "./api.js";
import { byId, details, element, onDrop, onFiles, showChips, showErrors } from "./dom.js";
import { keepBlob, keptBlob } from "./storage.js";
import { Viewer } from "./viewer.js";

export class Audit {
  #viewer = new Viewer(byId("bias-view"));
  #newest = newestOnly();
  #file = null;
  #dice = [];
  #chosen = 0;

  constructor(simulations) {
    const choices = [...simulations, 0].map((value) => element("option", { value }, value ? value.toLocaleString("en") : "none"));
    byId("simulate").append(...choices);
    byId("simulate-row").hidden = !simulations.length;
    byId("simulate").addEventListener("change", () => this.#file && this.#audit(this.#file));
    onFiles(byId("audit-file"), ([file]) => this.#audit(file));
    onDrop(byId("audit-drop").parentElement, ([file]) => this.#audit(file));
    this.#restore();
  }

  async #restore() {
    const kept = await (await keptBlob("audit"))?.text();
    if (!kept || this.#file) return;
    this.#dice = JSON.parse(kept);
    this.#show(0, false);
  }

  /** The formulas answer at once, and the simulation follows. */
  #audit(file, rolls = 0) {
    this.#file = file;
    byId("audit-status").textContent = rolls ? "Simulating…" : `Reading ${file.name}…`;
    this.#newest(
      async (signal) => (await post("audit", file, signal, { name: file.name, rolls })).text(),
      (answer) => {
        this.#finish([]);
        this.#dice = JSON.parse(answer);
        this.#show(rolls ? this.#chosen : 0, rolls > 0);
        keepBlob("audit", answer);
        const wanted = Number(byId("simulate").value);
        if (wanted && !rolls) this.#audit(file, wanted);
      },
      ({ errors }) => this.#finish(errors),
    );
  }

  #finish(errors) {
    byId("audit-status").textContent = "";
    showErrors(byId("audit-errors"), errors);
  }

  #show(chosen, keepTurn) {
    const die = this.#dice[(this.#chosen = chosen)];
    byId("audit-result").hidden = false;
    showChips(byId("audited"), this.#dice.map(({ name }) => name), chosen, (i) => this.#show(i, false));
    byId("audit-verdict").replaceChildren(element("b", {}, die.name), element("br"), die.verdict);
    this.#viewer.show(die.scene, `${die.name}, with its faces coloured by the odds in the table`, keepTurn);
    byId("rarer").textContent = `${die.range} less often`;
    byId("commoner").textContent = `${die.range} more`;
    byId("audit-caption").textContent = die.caption;
    byId("audit-details").replaceChildren(...details(die));
  }
}
