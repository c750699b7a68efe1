// Talking to the server.

import { keepBlob, keptBlob } from "./storage.js";

export class Refusal extends Error {
  constructor({ errors, missing = [] }) {
    super(errors.map((error) => error.message).join(" "));
    Object.assign(this, { errors, missing });
  }
}

export async function post(path, body, signal, query = {}) {
  let response;
  try {
    const sent = body instanceof Blob ? body : JSON.stringify(body);
    response = await fetch(`/api/${path}?${new URLSearchParams(query)}`, { method: "POST", body: sent, signal });
    if (response.ok) return response;
    throw new Refusal(await response.json());
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal({ errors: [{ message: "The server did not answer. Is dicewright serve running?" }] });
  }
}

/**
 * Makes a function that asks and then shows the answer, unless it has been called again since.
 * So a slow reply never overwrites a newer one.
 */
export function newestOnly() {
  let current = null;
  return async (ask, show, refused) => {
    current?.abort();
    const { signal } = (current = new AbortController());
    try {
      const answer = await ask(signal);
      if (!signal.aborted) await show(answer, signal);
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Refusal)) throw error;
      refused(error);
    }
  };
}

const tokens = new Map(); // of the fonts and pictures that this run of the server has

/** Keeps a font or a picture under the name by which designs refer to it. */
export async function attach(file, name = file.name) {
  await upload(name, file);
  await keepBlob(`file:${name}`, file);
}

/** A name for a file that no other file has: two pictures may both be called icon.svg. */
export async function freeName(file, inUse) {
  for (let n = 1; ; n++) {
    const name = n > 1 ? file.name.replace(/(\.[^.]*)?$/, `-${n}$1`) : file.name;
    const kept = inUse(name) && (await keptBlob(`file:${name}`));
    if (!kept || (await kept.text()) === (await file.text())) return name;
  }
}

async function upload(name, blob) {
  tokens.set(name, await (await post("upload", blob, null, { name })).json());
}

/** Posts a design, after any of its files that the server turns out to lack. */
export async function postDesign(path, draft, signal) {
  const send = () => post(path, { ...draft, uploads: Object.fromEntries(tokens) }, signal);
  try {
    return await send();
  } catch (refusal) {
    if (!refusal.missing.length) throw refusal;
    for (const name of refusal.missing) {
      const kept = (await keptBlob(`file:${name}`)) ?? (await keptBlob(`file:${name.split(/[/\\]/).pop()}`));
      if (kept) await upload(name, kept);
    }
    return send();
  }
}
