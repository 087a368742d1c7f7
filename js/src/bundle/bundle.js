/** A bundle's models and constants. Each is loaded on first use, and then kept. */

/** @import { Runtime, Session } from "../runtime.js" */
/** @import { Manifest, Stored, Tensor, Values } from "../types.js" */
import { Memory } from "../memory.js";
import { damaged, locate, MANIFEST, readFile } from "./files.js";
import { readManifest } from "./manifest.js";

export class Bundle {
  #folder;
  #runtime;
  #sessions = new Memory();
  #constants = new Memory();

  /**
   * @param {URL} folder
   * @param {Manifest} manifest
   * @param {Runtime} runtime
   */
  constructor(folder, manifest, runtime) {
    this.#folder = folder;
    this.#runtime = runtime;
    this.manifest = manifest;
  }

  /**
   * @param {string | URL} address
   * @param {Runtime} runtime
   */
  static async open(address, runtime) {
    const folder = locate(address);
    const manifest = readManifest(await readFile(folder, MANIFEST));
    runtime.checkVersion(manifest.runtime.onnxruntime);
    return new Bundle(folder, manifest, runtime);
  }

  /**
   * @param {string} file
   * @returns {Promise<Session>}
   */
  model(file) {
    const open = async () => this.#runtime.open(file, await readFile(this.#folder, file));
    return this.#sessions.once(file, open);
  }

  /**
   * @param {string} file
   * @param {Values} inputs
   */
  async run(file, inputs) {
    return (await this.model(file)).run(inputs);
  }

  /**
   * Runs one of the graphs that resize and composite.
   * @param {string} name
   * @param {Values} inputs
   */
  graph(name, inputs) {
    const file = this.manifest.graphs[name];
    if (!file) throw damaged(MANIFEST, `graphs.${name} is missing`);
    return this.run(file, inputs);
  }

  /**
   * @param {Stored} stored
   * @returns {Promise<Tensor>}
   */
  async constant({ file, type, shape }) {
    const bytes = await this.#constants.once(file, () => readFile(this.#folder, file));
    const size = shape.reduce((a, b) => a * b, type === "uint8" ? 1 : 4);
    if (bytes.length !== size) throw damaged(file, `it has ${bytes.length} bytes, not ${size}`);
    return { data: type === "uint8" ? bytes : new Float32Array(bytes.buffer), dims: shape };
  }

  async release() {
    this.#constants.clear();
    for (const opened of await Promise.allSettled(this.#sessions.clear()))
      if (opened.status === "fulfilled") await opened.value.release();
  }
}
