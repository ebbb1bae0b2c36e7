// Runs main.rs as WebAssembly. Printing is all that it may ask of its host.

import { readFileSync } from "node:fs";

const module = new WebAssembly.Module(readFileSync(process.argv[2]));
const imports = {};
// zip links wasm-bindgen, for random numbers that reading a policy never needs.
for (const { module: from, name } of WebAssembly.Module.imports(module)) {
  (imports[from] ??= {})[name] = () => {
    throw new Error(`the library called ${from}.${name}`);
  };
}
imports.host.print = (start, length) =>
  process.stdout.write(new Uint8Array(instance.exports.memory.buffer, start, length).slice());
const instance = new WebAssembly.Instance(module, imports);
process.exitCode = instance.exports.main(0, 0);
