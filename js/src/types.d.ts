/** Types that only the package's own files share. docs/bundles.md explains the manifest. */

import type { Box, MapName } from "../index.js";

export interface Tensor<Data = Uint8Array | Float32Array> {
  data: Data;
  dims: readonly number[];
}
/** Height × width × 3. */
export type Pixels = Tensor<Uint8Array>;
export type Values = Record<string, Tensor>;

/** An Edit whose fields have been checked, and whose masks are height × width bytes. */
export interface Recipe {
  seed: string | null;
  strength: number;
  keepColours: boolean;
  protect: Region[];
  crop: Box | null;
}
export type Region = MapName | Box | Tensor<Uint8Array>;

export interface Stored {
  file: string;
  type: "uint8" | "float32";
  shape: number[];
}

export interface Seed {
  name: string;
  tags: string[];
  credit: Record<string, string>;
  models: string[];
  enlarge: string[];
  constants: Record<string, Stored>;
  full_size: boolean;
  column: number | null;
  taste: boolean;
}

export interface Scorer {
  model: string;
  weight: number;
  margins: number[];
  calibration?: { percentiles?: number[] } | null;
}

export interface Taste {
  model: string;
  weight: number;
  most_lost: number;
}

export interface Rules {
  top: number;
  min_fidelity: number;
  first_strength: number;
  tries: number;
  near_floor: number;
  loss_exponent: number;
  appeal_aim: number;
  faintest: number;
  reserve: number;
  weaker: number;
  shortlist: number;
  hope_factor: number;
  hope_slack: number;
  least_gain: number;
  familiar_from: number;
  reasons: Record<"unfamiliar" | "none_passes" | "none_gains" | "none_likely", string>;
}

export interface Manifest {
  format: number;
  runtime: { onnxruntime: string };
  own_proxy: { area: number; side: number };
  graphs: Record<string, string>;
  scorers: Scorer[];
  direction: number;
  fidelity: { model: string; trunk: string };
  selector: { model?: string; trunk?: string; gains?: number[]; exhaustive?: boolean };
  saliency: { model: string } | null;
  detectors: { model: string }[];
  taste: Taste | null;
  search: Rules;
  ramps: Record<string, [number, number]>;
  seeds: Seed[];
  /** Format 1 has the objective's margins in place of each scorer's. */
  margins?: number[];
}
