import { Audit } from "./audit.js";
import { DesignTab } from "./design.js";
import { byId } from "./dom.js";
import { Draft } from "./draft.js";
import { fillGallery } from "./gallery.js";
import { Tally } from "./tally.js";

const menu = await (await fetch("/api/menu")).json();
const draft = new Draft();

function showTab() {
  const links = [...document.querySelectorAll("nav a")];
  const current = links.find((link) => link.hash === location.hash) ?? links[draft.canUndo ? 1 : 0];
  for (const link of links) {
    byId(`${link.hash.slice(1)}-tab`).hidden = link !== current;
    link.setAttribute("aria-current", link === current && "page");
  }
  return current;
}

new DesignTab(menu, draft);
new Audit(menu.simulations);
new Tally();
fillGallery(menu.gallery, (design) => {
  draft.replace(design);
  location.hash = "design";
});
showTab();
addEventListener("hashchange", () => showTab().focus());

// A file that misses its target would otherwise replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
