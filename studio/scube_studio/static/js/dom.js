// Small tools for drawing. Text is always set as text.

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {new () => T} [kind] Names the element's type.
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function find(selector, kind, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`The page lacks ${selector}`);
  return /** @type {T} */ (element);
}

/** @type {(within: ParentNode, selector: string) => HTMLElement} */
export const part = (within, selector) => find(selector, HTMLElement, within);

/** @type {(within: ParentNode) => HTMLInputElement[]} */
export const inputs = (within) => [...within.querySelectorAll("input")];

/** @type {(name: string) => HTMLElement} */
export const fromTemplate = (name) =>
  part(document.importNode(find(`#${name}`, HTMLTemplateElement).content, true), "*");

/**
 * Unchanged text is left alone, or a screen reader would repeat it and a selection would be lost.
 * @param {Element} element
 * @param {string} text
 */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {Element} image
 * @param {string | null | undefined} source Without one, it is hidden.
 */
export function show(image, source) {
  image.toggleAttribute("hidden", !source);
  if (!source) image.removeAttribute("src");
  else if (image.getAttribute("src") !== source) image.setAttribute("src", source);
}

/**
 * A group of radio buttons.
 * @param {string} selector
 * @param {(value: string) => void} pick
 * @returns {(value: string) => void} Draws it.
 */
export function radios(selector, pick) {
  const buttons = inputs(find(selector));
  for (const button of buttons) button.addEventListener("change", () => pick(button.value));
  return (value) => {
    for (const button of buttons) button.checked = button.value === value;
  };
}

/**
 * Gives `list` a child for each key. Those that stay keep their focus and their pictures.
 * @param {HTMLElement} list
 * @param {string[]} keys
 * @param {(key: string) => HTMLElement} make
 */
export function children(list, keys, make) {
  const old = new Map([...list.children].map((child) => [child.getAttribute("data-key"), child]));
  const wanted = new Set(keys);
  for (const [key, child] of old) if (!wanted.has(key ?? "")) child.remove();
  let next = list.firstElementChild;
  return keys.map((key) => {
    const child = /** @type {HTMLElement} */ (old.get(key) ?? make(key));
    if (!old.has(key)) child.dataset.key = key;
    if (child === next) next = child.nextElementSibling;
    else list.insertBefore(child, next);
    return child;
  });
}

/** @type {(share: number) => string} */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @type {(gain: number) => string} */
export const signed = (gain) => `${gain <= -0.0005 ? "−" : "+"}${Math.abs(gain).toFixed(3)}`;
