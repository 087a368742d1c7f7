/** The only file that talks to onnxruntime. */

/** @import * as ort from "onnxruntime-web" */
/** @import { LoadOptions } from "../index.js" */
/** @import { Values } from "./types.js" */
import { node } from "./bundle/files.js";
import { checkCount, DeviceError, ModelError, oneLine, unknownName } from "./errors.js";

/**
 * @typedef {object} Session
 * @property {readonly string[]} inputs
 * @property {readonly string[]} outputs
 * @property {(values: Values) => Promise<Values>} run Each input is fed by name.
 * @property {() => Promise<void>} release
 */

const DEVICES = ["wasm", "webgpu"];
const FATAL_ONLY = 4;
const MOST_THREADS = 4;

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * On WebGPU, onnxruntime fails if a call starts before the last has ended.
 * @template Value
 * @param {() => Promise<Value>} call
 */
function inTurn(call) {
  const turn = queue.then(call);
  queue = turn.catch(() => {});
  return turn;
}

export class Runtime {
  #ort;
  #device;

  /**
   * @param {typeof ort} module
   * @param {string} device
   */
  constructor(module, device) {
    this.#ort = module;
    this.#device = device;
  }

  /** @param {LoadOptions} options */
  static async choose({ device = "wasm", threads, runtime }) {
    if (!DEVICES.includes(device)) throw unknownName("device", device, DEVICES);
    if (device === "webgpu" && !(await globalThis.navigator?.gpu?.requestAdapter()))
      throw new DeviceError('WebGPU has no adapter here; use the device "wasm"');
    const module = runtime ?? (await importRuntime(device));
    const { wasm } = module.env;
    if (threads !== undefined) checkCount("threads", threads);
    // Its own default in Node.js is half of the machine's cores, whichever the process may use.
    wasm.numThreads = threads ?? wasm.numThreads ?? threadsInNode();
    return new Runtime(module, device);
  }

  /** @param {string} needed */
  checkVersion(needed) {
    const found = this.#ort.env.versions.common;
    if (found.localeCompare(needed, "en", { numeric: true }) < 0)
      throw new ModelError(
        `the bundle needs onnxruntime ${needed}, but this is ${found}; upgrade it`,
      );
  }

  /**
   * @param {string} name
   * @param {Uint8Array} content
   * @returns {Promise<Session>}
   */
  async open(name, content) {
    const { InferenceSession, Tensor } = this.#ort;
    const failed = (/** @type {unknown} */ cause) => {
      const Fault = /backend/.test(oneLine(cause)) ? DeviceError : ModelError;
      throw new Fault(`${name} fails on ${this.#device}: ${oneLine(cause)}`, { cause });
    };
    const session = await inTurn(() =>
      InferenceSession.create(content, {
        executionProviders: [this.#device],
        logSeverityLevel: FATAL_ONLY,
      }),
    ).catch(failed);

    const run = async (/** @type {Values} */ values) => {
      const feeds = session.inputNames.map((input) => {
        /** @type {any} */
        const value = values[input];
        if (!value) throw new Error(`it reads "${input}", which nothing gives`);
        // Another model's output keeps its type, which its data alone wouldn't tell.
        return [input, value instanceof Tensor ? value : new Tensor(value.data, value.dims)];
      });
      return /** @type {Values} */ (await session.run(Object.fromEntries(feeds)));
    };
    return {
      inputs: session.inputNames,
      outputs: session.outputNames,
      run: (values) => inTurn(() => run(values)).catch(failed),
      release: () => inTurn(() => session.release()),
    };
  }
}

function threadsInNode() {
  if (!node) return undefined;
  // Worker threads inherit this flag, and can't start under it.
  if (process.execArgv.some((flag) => flag.startsWith("--input-type"))) return 1;
  return Math.min(node("node:os").availableParallelism(), MOST_THREADS);
}

/** @param {string} device */
async function importRuntime(device) {
  try {
    if (device === "webgpu") return await import("onnxruntime-web/webgpu");
    // In a browser, the default build is twice the download.
    return await (node ? import("onnxruntime-web") : import("onnxruntime-web/wasm"));
  } catch (cause) {
    const remedy = "install it, or import it yourself and pass it as `runtime`";
    throw new DeviceError(`can't import onnxruntime-web: ${oneLine(cause)}; ${remedy}`, { cause });
  }
}
