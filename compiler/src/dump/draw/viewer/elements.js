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

/**
 * The attributes that make an element select something when it is clicked.
 * @param {"pass" | "resource" | "renderPass" | "heap" | "segment"} type
 * @param {number} id
 * @param {string} title
 */
const picks = (type, id, title) => ({ "data-item": `${type}:${id}`, title });

/** @param {number} count */
function bytesText(count) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(count, 1)) / 10));
  return power ? `${(count / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}iB` : `${count} B`;
}

/** @param {number} ms */
const timeText = (ms) => (ms < 1 ? `${(ms * 1000).toFixed(0)} µs` : `${ms.toFixed(2)} ms`);

/** @param {number} count */
const countText = (count) => count.toLocaleString("en");

/** @param {{ file: ?string, line: ?number }} place */
const placeText = ({ file, line }) => file && (line ? `${file}:${line}` : file);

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

/** The classes that colour a pass. @param {Pass} pass */
function looks(pass) {
  const kind = ["fragment", "geometry", "compute"].includes(pass.kind) ? pass.kind : "native";
  return ran(pass) ? kind : `${kind}.skipped`;
}

/** @param {Pass} pass */
const passLink = (pass) => make(`button.link.${looks(pass)}`, pass.name, picks("pass", pass.id, pass.name));

/** @param {number} id */
const resourceLink = (id) =>
  make("button.link", resourceName(resources[id]), picks("resource", id, resources[id].name));

/** @param {number} index */
const segmentLink = (index) => make("button.link", `segment ${index}`, picks("segment", index, "Segment"));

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
