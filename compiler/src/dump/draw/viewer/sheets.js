// A sheet is a large area of which only the part in sight has elements, so drawing costs no more for a larger frame.

/**
 * @typedef {{ left: number, top: number, right: number, bottom: number }} Sight In the sheet's own pixels.
 * @typedef {{ draw: (sight: Sight) => Child[], find: (item: string) => number[] | undefined, drawn?: string }} Painter
 *   `find` gives the x and y of an item. Either is NaN if any will do.
 */

/** What is drawn is rounded out to this many pixels, so most scrolling draws nothing. */
const TILE = 400;
const ROW = 24;

/** @type {WeakMap<Element, Painter>} */
const painters = new WeakMap();

/**
 * @template {Element} E
 * @param {E} element It has its whole size already.
 * @param {Painter["draw"]} draw
 * @param {Painter["find"]} find
 */
function sheet(element, draw, find = () => undefined) {
  element.classList.add("sheet");
  painters.set(element, { draw, find });
  return element;
}

/** The indices of the cells of one size that lie between two places. @type {(from: number, to: number, size: number, count: number) => number[]} */
function cellsIn(from, to, size, count) {
  const [first, end] = [Math.max(0, Math.floor(from / size)), Math.min(count, Math.ceil(to / size))];
  return Array.from({ length: Math.max(0, end - first) }, (_, index) => first + index);
}

/** A sheet of rows of one height. @param {string[]} items @param {(index: number) => HTMLElement} draw */
function rowSheet(items, draw, tag = "div") {
  const element = make(tag);
  element.style.height = `${items.length * ROW}px`;
  const row = (/** @type {number} */ index) => {
    const drawn = draw(index);
    drawn.style.top = `${index * ROW}px`;
    return drawn;
  };
  return sheet(
    element,
    ({ top, bottom }) => cellsIn(top, bottom, ROW, items.length).map(row),
    (item) => (items.includes(item) ? [NaN, items.indexOf(item) * ROW] : undefined),
  );
}

/** Draws what has come into sight, and says whether anything had. @param {HTMLElement} scroller */
function paintSheets(scroller) {
  const frame = scroller.getBoundingClientRect();
  const sheets = [...scroller.querySelectorAll(".sheet")].map((element) => {
    const { x, y } = element.getBoundingClientRect();
    const [left, top] = [frame.left - x, frame.top - y].map((edge) => (Math.floor(edge / TILE) - 0.5) * TILE);
    const [right, bottom] = [frame.right - x, frame.bottom - y].map((edge) => (Math.ceil(edge / TILE) + 0.5) * TILE);
    return { element, sight: { left, top, right, bottom } };
  });
  let painted = false;
  for (const { element, sight } of sheets) {
    const painter = painters.get(element);
    if (!painter || painter.drawn === JSON.stringify(sight)) continue;
    [painter.drawn, painted] = [JSON.stringify(sight), true];
    fill(element, painter.draw(sight));
  }
  return painted;
}

/** Scrolls to the first of these items that a sheet has, unless it is in sight. @param {HTMLElement} scroller @param {string[]} items */
function scrollSheetsTo(scroller, items) {
  const frame = scroller.getBoundingClientRect();
  for (const item of items) {
    for (const element of scroller.querySelectorAll(".sheet")) {
      const found = painters.get(element)?.find(item);
      if (!found) continue;
      const origin = element.getBoundingClientRect();
      const [x, y] = [origin.x + found[0] - frame.x, origin.y + found[1] - frame.y];
      const shift = (/** @type {number} */ at, /** @type {number} */ room) =>
        at < -ROW || at > room + ROW ? at - room / 2 : 0;
      return scroller.scrollBy(shift(x, frame.width), shift(y, frame.height));
    }
  }
}

/**
 * Like `scrollIntoView`, which in Firefox misplaces the parts of a scaled SVG.
 * @param {HTMLElement} scroller
 * @param {Element} element
 * @param {boolean} centred
 */
function scrollToElement(scroller, element, centred) {
  const [frame, box, style] = [
    scroller.getBoundingClientRect(),
    element.getBoundingClientRect(),
    getComputedStyle(scroller),
  ];
  const padding = (/** @type {string} */ side) => parseFloat(style.getPropertyValue(`scroll-padding-${side}`)) || 0;
  /** How far each end sticks out. What is too large shows its start. @type {(start: number, end: number) => number} */
  const shift = (start, end) => Math.min(start, centred ? (start + end) / 2 : Math.max(end, 0));
  scroller.scrollBy(
    shift(box.left - frame.left - padding("left"), box.right - frame.left - scroller.clientWidth + padding("right")),
    shift(box.top - frame.top - padding("top"), box.bottom - frame.top - scroller.clientHeight + padding("bottom")),
  );
}
