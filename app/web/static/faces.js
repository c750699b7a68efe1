// Changing what one face shows.

import { byId, element, onFiles } from "./dom.js";

export class FaceEditor {
  #draft;
  #places = [];
  #list = byId("face");
  #label = byId("face-label");

  constructor(draft, viewer, usePicture) {
    this.#draft = draft;
    this.#list.addEventListener("change", () => {
      viewer.turnTo(this.#places.find((place) => place.value === this.#list.value).axes);
      this.#showLabel();
    });
    const apply = (event) => {
      event.preventDefault();
      this.relabel(this.#list.value, this.#label.value);
    };
    byId("face-editor").addEventListener("submit", apply);
    this.#label.addEventListener("change", apply);
    byId("face-reset").addEventListener("click", () => this.#change(this.#list.value, undefined));
    onFiles(byId("face-picture"), ([file]) => usePicture(file, this.#list.value));
  }

  show(places) {
    this.#places = places;
    const values = places.map((place) => place.value);
    const sorted = [...new Set(values)].sort(new Intl.Collator("en", { numeric: true }).compare);
    const chosen = this.#list.value;
    this.#list.replaceChildren(...sorted.map((value) => element("option", { value }, value || "blank")));
    if (values.includes(chosen)) this.#list.value = chosen;
    if (document.activeElement !== this.#label) this.#showLabel();
  }

  edit(value) {
    this.#list.value = value;
    this.#showLabel();
    this.#label.focus({ preventScroll: true });
    this.#label.select();
  }

  relabel(value, label) {
    this.#list.value = value;
    this.#label.value = label;
    this.#change(value, { ...this.#faces[value], label });
  }

  get #faces() {
    return Object.assign(Object.create(null), this.#draft.get("face"));
  }

  #change(value, face) {
    this.#draft.set("face", { ...this.#faces, [value]: face }, "die");
  }

  #showLabel() {
    this.#label.value = this.#faces[this.#list.value]?.label ?? this.#list.value;
  }
}
