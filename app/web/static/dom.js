// Building the page. Strings only ever become text nodes, so users' text stays text.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

export function table(columns, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("table", {}, row("th", columns), ...rows.map((cells) => row("td", cells)));
}

/** The facts, notes and table of an audit or a tally. */
export function details({ facts, notes, columns, rows }) {
  const terms = facts.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  const remarks = notes.map((note) => element("p", { class: "hint" }, note));
  return [element("dl", {}, ...terms), ...remarks, ...(rows.length ? [table(columns, rows)] : [])];
}

export function showErrors(box, errors) {
  box.replaceChildren(...errors.map(({ message }) => element("p", {}, message)));
}

/** A row of buttons, one pressed. They are kept while the names hold, and so is the focus. */
export function showChips(box, names, chosen, choose) {
  const shown = names.length > 1 ? names : [];
  if (String(shown) !== String([...box.children].map((chip) => chip.textContent))) {
    box.replaceChildren(...shown.map((name, i) => element("button", { click: () => choose(i) }, name)));
  }
  [...box.children].forEach((chip, i) => chip.setAttribute("aria-pressed", i === chosen));
}

/** Calls `take` with the files chosen, even when they are the same as last time. */
export function onFiles(input, take) {
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) take(files);
  });
}

export function onDrop(target, take) {
  for (const name of ["dragover", "dragleave", "drop"]) {
    target.addEventListener(name, (event) => {
      target.classList.toggle("dropping", name === "dragover");
      if (name === "drop" && event.dataTransfer.files.length) take([...event.dataTransfer.files], event);
    });
  }
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
