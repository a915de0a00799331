// Which pass sees whose writes. The page holds each camera's finished drawing, and this shows the part in sight.

/** An edge that only passes through is left out beyond this many. Those of one pass share their line in any case. */
const MOST_PASSING = 100;

/** @param {Shown} shown @param {number} zoom @returns {Drawn} */
function graphView(shown, zoom) {
  const templates = document.querySelectorAll(`template[data-side=${side}]`);
  const { content } = /** @type {HTMLTemplateElement} */ (templates[shownByCamera.indexOf(shown)]);
  const whole = /** @type {SVGSVGElement} */ (content.firstElementChild);
  const body = /** @type {SVGGElement} */ (whole.firstElementChild);
  const numbers = (/** @type {Element} */ element, /** @type {string} */ name) =>
    (element.getAttribute(name)?.match(/-?\d+/g) ?? []).map(Number);
  const [, , width, height] = numbers(whole, "viewBox");
  const scale = zoom * Math.max(0.6, Math.min(1, byId("view").clientWidth / (width + 16)));

  const nodes = new Map(
    [...body.querySelectorAll(".node")].map((element) => {
      const [x, y] = numbers(element, "transform").map((pixels) => pixels * scale);
      return [element.getAttribute("data-item"), { element, x, y }];
    }),
  );
  const edges = [...body.querySelectorAll(".edge")].map((element) => {
    const [from, to] = ["data-from", "data-to"].map((end) => nodes.get(element.getAttribute(end))?.y ?? 0);
    return { element, from, to };
  });

  /** @param {Sight} sight */
  function draw({ top, bottom }) {
    const inSight = (/** @type {number} */ y) => top <= y && y <= bottom;
    const near = edges.filter(({ from, to }) => from <= bottom && to >= top);
    const drawn = [
      ...near.filter(({ to }) => !inSight(to)).slice(0, MOST_PASSING),
      ...near.filter(({ to }) => inSight(to)),
      ...[...nodes.values()].filter(({ y }) => inSight(y)),
    ];
    const group = document.importNode(body);
    for (const { element } of drawn) group.appendChild(document.importNode(element, true));
    return [group];
  }

  const graph = sheet(document.importNode(whole), draw, (item) => {
    const node = nodes.get(item);
    return node && [node.x + 128 * scale, node.y + 52 * scale];
  });
  Object.assign(graph.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  const key = legend([
    ["geometry", "geometry"],
    ["fragment", "fragment"],
    ["compute", "compute"],
    ["native", "other"],
    ["transfer", "copy"],
    ["failed", "failed"],
    ["outline", "skipped"],
  ]);
  return { tools: [key], children: [graph] };
}

/** Marks the edges of the selected box. */
function markEdges() {
  const node = byId("view").querySelector(".node.selected")?.getAttribute("data-item");
  for (const edge of byId("view").querySelectorAll(".edge")) {
    const joined = edge.getAttribute("data-from") === node || edge.getAttribute("data-to") === node;
    // Edges share their trunks, so these must be painted over the others.
    if (edge.classList.toggle("selected", joined)) edge.parentNode?.querySelector(".node")?.before(edge);
  }
}
