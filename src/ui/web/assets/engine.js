// The page's data, and requests to the engine. `player/mod.rs` lists them.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const isInNotebook = document.documentElement.classList.contains("notebook");

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (textContent, onclick = null) => element("button", { type: "button", textContent, onclick });

/** Whether this is the second press of a button. The first only has it ask, until the next press elsewhere. */
function isConfirmed(button) {
  if (button.classList.contains("asks")) return true;
  const label = button.textContent;
  const stopAsking = () => (button.classList.remove("asks"), (button.textContent = label), listening.abort());
  const listening = new AbortController();
  button.classList.add("asks");
  button.textContent = `${label}?`;
  const { signal } = listening;
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, ({ target }) => target !== button && stopAsking(), { signal });
  button.addEventListener("click", stopAsking, { signal });
  return false;
}

function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const randomWords = () => [...crypto.getRandomValues(new Uint32Array(2))];

const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

function fromBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes;
}

async function unpacked(text) {
  const packed = new Blob([fromBase64(text)]).stream();
  return new Uint8Array(await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

const engine = {
  async compile() {
    this.module = await WebAssembly.compile(await unpacked(data.player));
  },

  async start() {
    // A library declares imports for random numbers, which the engine never asks for.
    const imports = new Proxy({}, { get: () => new Proxy({}, { get: () => () => {} }) });
    this.exports = (await WebAssembly.instantiate(this.module, imports)).exports;
  },

  /** A view of the engine's memory, which is good until the next request. */
  view(Type, [start, bytes]) {
    return new Type(this.exports.memory.buffer, start >>> 0, bytes / Type.BYTES_PER_ELEMENT);
  },

  ask(request, fields = {}, ...files) {
    const { asteroids_reserve, asteroids_answer, asteroids_message } = this.exports;
    const json = new TextEncoder().encode(JSON.stringify({ do: request, ...fields }));
    const length = files.reduce((sum, file) => sum + file.length, json.length);
    const message = this.view(Uint8Array, [asteroids_reserve(length), length]);
    [json, ...files].reduce((start, part) => (message.set(part, start), start + part.length), 0);
    const replyLength = asteroids_answer(json.length);
    const reply = this.view(Uint8Array, [asteroids_message(), replyLength]);
    const { value, error } = JSON.parse(new TextDecoder().decode(reply));
    if (error !== undefined) throw new Error(error);
    return value;
  },
};

/** Runs `work`, and tells the user if it fails. Returns whether it succeeded. */
function attempt(work, subject = "") {
  try {
    work();
    return true;
  } catch (error) {
    const hasCrashed = error instanceof WebAssembly.RuntimeError;
    const cause = hasCrashed ? "the engine stopped, most likely for lack of memory" : error.message;
    complain(subject ? `${subject}: ${cause}` : cause);
    if (hasCrashed) restart();
    return false;
  }
}

function complain(text) {
  byId("complaints").append(element("li", { textContent: text }));
}

function clearComplaints() {
  byId("complaints").replaceChildren();
}
