// The gallery tab.

import { byId, element } from "./dom.js";

export function fillGallery(shelves, start) {
  for (const [shelf, designs] of Object.entries(shelves)) {
    const cards = Object.entries(designs).map(([name, design]) =>
      element(
        "button",
        { click: () => start(design) },
        element("img", { src: `gallery/${name}.webp`, alt: "" }),
        design.title ?? name.replaceAll("-", " "),
      ),
    );
    byId("gallery-tab").append(element("h2", {}, shelf), element("div", { class: `shelf ${shelf}` }, ...cards));
  }
}
