// What survives a reload. It is kept by the browser; the server keeps nothing between runs.

export const recall = (key, otherwise) => JSON.parse(localStorage.getItem(key)) ?? otherwise;
export const remember = (key, value) => localStorage.setItem(key, JSON.stringify(value));

const shelf = caches.open("dicewright");
const address = (key) => `/kept?${new URLSearchParams({ key })}`;

export async function keepBlob(key, blob) {
  await (await shelf).put(address(key), new Response(blob));
}

export async function keptBlob(key) {
  return (await (await shelf).match(address(key)))?.blob();
}
