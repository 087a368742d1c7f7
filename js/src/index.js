export { DeviceError, InputError, ModelError, ScubeError } from "./errors.js";
export { Pipeline } from "./pipeline.js";
