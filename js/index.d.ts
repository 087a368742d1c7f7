/** Upright sRGB pixels: red, green, blue and alpha, row by row. An ImageData is one. */
export interface Picture {
  data: Uint8ClampedArray | Uint8Array;
  width: number;
  height: number;
}

/** Left, top, right and bottom, in the photo's pixels. Right and bottom lie just outside it. */
export type Box = readonly [number, number, number, number];

/**
 * Of the photo's size, and white where nothing may change. It has one value for each pixel (bytes,
 * or numbers from 0 to 1), or is an RGBA picture: grey, or a cut-out whose opaque part is kept.
 */
export interface Mask {
  data: Uint8ClampedArray | Uint8Array | Float32Array;
  width: number;
  height: number;
}

/** A mask in an Edit: its bytes, compressed with zlib and written in base64. */
export interface PackedMask {
  mask: string;
  width: number;
  height: number;
}

export type MapName = "subject" | "faces" | "skin" | "text";
export type Region = MapName | Box | Mask | PackedMask;
export type Protect = Region | readonly Region[] | null;

/** All that says how a photo is changed. `JSON.stringify` gives the text that Python reads. */
export interface Edit {
  format: 1;
  /** A seed's name, or null for no change of look. */
  seed: string | null;
  strength: number;
  keep_colours: boolean;
  protect: (MapName | Box | PackedMask)[];
  crop: Box | null;
}

export interface LoadOptions {
  /** Names or tags of the seeds that `enhance` and `rank` consider. By default, all. */
  seeds?: string | readonly string[];
  /** Where the models run. By default, "wasm". */
  device?: "wasm" | "webgpu";
  /** onnxruntime has one pool of threads, so only the first Pipeline's count applies. */
  threads?: number;
  /** The onnxruntime-web module, for workers and pages that can't import it by name. */
  runtime?: typeof import("onnxruntime-web");
}

export interface EnhanceOptions {
  /** How many of the best-ranked seeds are tried. By default, 3. */
  top?: number;
  /** No result keeps less of the content, from 0 to 1. By default, 0.6. */
  minFidelity?: number;
  /** No result gains less. It replaces the scorer's own margin; -1 always edits. */
  minGain?: number | null;
  keepColours?: boolean;
  /** What must not change. */
  protect?: Protect;
  /** Hold every seed (true) or none (false) to its predicted appeal. */
  taste?: boolean | null;
  /** Crop to this shape: "4:5", 1.91 or [4, 5]. */
  aspect?: string | number | readonly [number, number] | null;
}

/** Each replaces the Edit's own. A seed's strength is 1 unless given. */
export interface ApplyOptions {
  strength?: number;
  keepColours?: boolean;
  protect?: Protect;
}

/** If the edit crops, all figures are the cropped picture's, before and after. */
export interface Figures {
  edit: Edit;
  /** Null when the photo is best left alone. */
  seed: string | null;
  strength: number;
  scoreBefore: number;
  scoreAfter: number;
  /** The predicted change towards the goal. */
  gain: number;
  /** An estimate of the content kept: 1 is all of it. */
  fidelity: number;
}

export interface Result extends Figures {
  /** At full size. `new ImageData(data, width, height)` wraps it without a copy. */
  image: Picture & { data: Uint8ClampedArray<ArrayBuffer> };
  /** False if the scorer doesn't know such pictures; null if it can't tell. */
  familiar: boolean | null;
  /** Why the photo was left alone. */
  reason: string | null;
  /** What the crop couldn't keep whole. */
  cut: ("protected" | "faces" | "text" | "subject")[];
  /** The runners-up, best first, scored on the proxy. `apply` renders one's `edit`. */
  alternatives: Figures[];
}

/** What a scorer can't tell is null. */
export interface Assessment {
  score: number;
  familiar: boolean | null;
  /** The share of ordinary photos that score lower, from 0 to 100. */
  percentile: number | null;
  /** How good it is predicted to look, from 1 to 10. */
  appeal: number | null;
}

export interface Ranked {
  seed: string;
  gain: number;
}

export interface Seed {
  name: string;
  tags: string[];
  /** Such as `artist`, `title` and `licence`. */
  credit: Record<string, string>;
}

/** The models and seeds of one bundle. Each file is loaded when it is first needed. */
export interface Pipeline {
  readonly seeds: Seed[];
  /** Try the best-ranked seeds, and return the best edit, or the photo if none gains. */
  enhance(image: Picture, options?: EnhanceOptions): Promise<Result>;
  /** A seed by name, or an Edit, or an Edit's JSON. No floor applies. */
  apply(image: Picture, edit: string | Partial<Edit>, options?: ApplyOptions): Promise<Result>;
  /** A number from 0 to 1; by default, the predicted memorability. */
  score(image: Picture): Promise<number>;
  /** The score, with how far to trust it. */
  assess(image: Picture): Promise<Assessment>;
  /** Every seed with its predicted gain, best first. Seeds that the selector lacks are tried. */
  rank(image: Picture): Promise<Ranked[]>;
  /** Free the models, which JavaScript's garbage collector can't. A later call loads them again. */
  release(): Promise<void>;
}

export const Pipeline: {
  /** `bundle` is what `scube export bundle` wrote: a folder's path in Node.js, or a URL. */
  load(bundle: string | URL, options?: LoadOptions): Promise<Pipeline>;
};

/** The base of all of scube's errors. Each message gives the cause, then the remedy. */
export class ScubeError extends Error {}
/** A picture, Edit or setting that can't be used. */
export class InputError extends ScubeError {}
/** A bundle is missing, damaged or too new. */
export class ModelError extends ScubeError {}
/** The requested device can't run the models. */
export class DeviceError extends ScubeError {}
