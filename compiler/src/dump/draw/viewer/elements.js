// Small builders. Text only ever enters the page as a text node or through setAttribute, so a name cannot be markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @param {string} tag A tag name, then any classes, joined by dots.
 * @param {Child | Child[]} [children]
 * @param {Record<string, string>} [attributes]
 */
function make(tag, children, attributes = {}) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes.filter(Boolean));
  for (const child of [children].flat()) if (child) element.append(child);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Element} element @param {Child[]} children */
function fill(element, children) {
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
}

/** @param {string} tag @param {Child | Child[]} children @param {() => void} action */
function button(tag, children, action) {
  const element = make(tag, children, { type: "button" });
  element.addEventListener("click", action);
  return element;
}

/**
 * Positions an element in its parent.
 * @param {HTMLElement} element
 * @param {"px" | "%"} unit
 * @param {number[]} box Left, top, width and height.
 */
function placed(element, unit, box) {
  ["left", "top", "width", "height"].forEach((side, index) => element.style.setProperty(side, box[index] + unit));
  element.classList.add("placed");
  return element;
}

/** @param {number} count */
function bytesText(count) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(count, 1)) / 10));
  return power ? `${(count / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}iB` : `${count} B`;
}

/** @param {number} ms */
const timeText = (ms) => (ms < 1 ? `${(ms * 1000).toFixed(0)} µs` : `${ms.toFixed(2)} ms`);

/** @type {(count: number) => string} */
const countText = new Intl.NumberFormat("en").format;

/** @param {number} count @param {string} one @param {string} many */
const counted = (count, one, many = `${one}s`) => `${countText(count)} ${count === 1 ? one : many}`;

/** @param {number} part @param {number} whole */
const shareText = (part, whole) => `${((100 * part) / (whole || 1)).toFixed(1)}%`;

/** @param {number[]} rectangle */
const regionText = ([x, y, width, height]) => `${width}×${height} at ${x}, ${y}`;

/** @param {?Traffic} [traffic] */
const trafficText = (traffic) =>
  Object.entries(traffic ?? {})
    .flatMap(([what, bytes]) => (bytes ? [`${bytesText(bytes)} ${what}`] : []))
    .join(", ");

/** Text whose lines can also break after each slash or underscore, so that a long path keeps its names whole. @param {string} text */
const breakable = (text) => text.split(/(?<=[/_])/).flatMap((part, index) => (index ? [make("wbr"), part] : [part]));

/** @param {{ file: ?string, line: ?number }} place */
const placeOf = ({ file, line }) => file && make("span.place", breakable(line ? `${file}:${line}` : file));

/** Text with what is in backticks as code. @param {string} text */
const prose = (text) =>
  text.split(/`([^`]*)`/).flatMap((part, index) => (index % 2 ? [make("code", breakable(part))] : breakable(part)));

/** A reason as a sentence. @param {string} why */
const reason = (why, tag = "p") => make(tag, prose(why.charAt(0).toUpperCase() + why.slice(1)));

/** @param {Child | Child[]} text */
const note = (text) => make("span.note", [" ", ...[text].flat()]);

/** @param {Resource} resource */
const resourceName = ({ name, origin }) => (origin === "declared" ? name : `${name} (${origin})`);

/** @param {Resource} resource */
function extentText({ extent: { image, structure } }) {
  if (!image) return structure ? `${structure[0]}-level acceleration structure` : "buffer";
  const size = image.size.slice(0, image.size[2] > 1 ? 3 : 2).join("×");
  const parts = [
    `${typeof image.format === "number" ? "VkFormat " : ""}${image.format} ${size}`,
    image.mips > 1 && `${image.mips} mips`,
    image.layers > 1 && `${image.layers} layers`,
    image.samples && `${image.samples} samples`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** @param {Picture} picture */
const pictureOf = ({ name, png }) =>
  make("figure", [make("img", null, { src: `data:image/png;base64,${png}`, alt: name }), make("figcaption", name)]);

/** A table of the rows that have a value. @param {[string, Child | Child[]][]} rows */
const facts = (rows) =>
  make(
    "dl.facts",
    rows.flatMap(([label, value]) => (value ? [make("dt", label), make("dd", value)] : [])),
  );

/** @param {[string, string][]} entries A class and what it means. */
const legend = (entries) =>
  make(
    "p.legend",
    entries.map(([classes, meaning]) => make("span", [make(`i.${classes}`), meaning])),
  );
