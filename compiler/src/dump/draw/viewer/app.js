// The state of the page, which is also its address, and what follows from it.

/**
 * @typedef {{ children: Child[], tools?: Child[] }} Drawn
 * @typedef {{ name: string, draw: (shown: Shown, zoom: number) => Drawn, zooms?: number[], zoom?: number }} View
 *   `zooms` are its least and greatest.
 * @typedef {{ view: number, camera: number, item: string }} Place
 */

/** @type {View[]} */
const VIEWS = [
  { name: "Summary", draw: summaryView },
  { name: "Graph", draw: graphView, zooms: [0.15, 3] },
  { name: "Grid", draw: gridView },
  { name: "Memory", draw: memoryView, zooms: [1, 64] },
  { name: "Screens", draw: screensView },
  { name: "Cost", draw: costView },
  { name: "Queues", draw: queuesView },
  ...(picturesOf.size ? [{ name: "Pictures", draw: picturesView }] : []),
  ...(isComparing ? [{ name: "Compare", draw: compareView }] : []),
];

/** @type {Place} */
const state = { view: -1, camera: -1, item: "" };
const cameraBox = /** @type {HTMLSelectElement} */ (byId("camera"));

/** The selection, then what stands for it where it has no element of its own. */
function standIns() {
  const pass = passOf(state.item);
  if (!pass) return [state.item];
  return state.item.startsWith("run") ? [state.item, passItem(pass)] : [state.item, passItem(pass), runItem(pass)];
}

/** Marks the selection and what the search leaves out. @param {HTMLElement} scroller */
function decorate(scroller) {
  const elements = [...scroller.querySelectorAll("[data-item]")];
  const itemOf = (/** @type {Element} */ element) => element.getAttribute("data-item") ?? "";
  const present = new Set(elements.map(itemOf));
  const isList = scroller === byId("list");
  const selected = isList ? state.item : standIns().find((item) => present.has(item));
  for (const element of elements) {
    const item = itemOf(element);
    element.classList.toggle("selected", item === selected);
    if (isList) element.setAttribute("aria-selected", String(item === selected));
    else element.classList.toggle("dim", !!matches && !!ownerOf(item) && !matches.has(item));
  }
  if (!isList) markEdges();
}

/** @param {HTMLElement} scroller */
function paint(scroller) {
  if (paintSheets(scroller)) decorate(scroller);
}

/** Brings the selection into sight. @param {HTMLElement} scroller */
function reveal(scroller, centred = false) {
  scrollSheetsTo(scroller, scroller === byId("list") ? [state.item] : standIns());
  paintSheets(scroller);
  decorate(scroller);
  const wanted = [".write", ".cell", ".life", ":not(.edge)"];
  const target = wanted.map((kind) => scroller.querySelector(`.selected${kind}`)).find(Boolean);
  if (target) scrollToElement(scroller, target, centred);
  paint(scroller);
}

/** Draws the view again, scrolled as it was. */
function drawView() {
  const [view, scroller] = [VIEWS[state.view], byId("view")];
  const { scrollLeft, scrollTop } = scroller;
  const { children, tools = [] } = view.draw(shownByCamera[state.camera], view.zoom ?? 1);
  const zoomers = view.zooms && [
    button("button.tool.zoom-out", "−", () => zoomBy(1 / 1.5)),
    button("button.tool.zoom-reset", `${Math.round(100 * (view.zoom ?? 1))}%`, () => zoomBy(1 / (view.zoom ?? 1))),
    button("button.tool.zoom-in", "+", () => zoomBy(1.5)),
  ];
  fill(byId("tools"), [...tools, zoomers && make("span.choices", zoomers, { title: "Zoom" })]);
  fill(scroller, children);
  scroller.scrollTo(scrollLeft, scrollTop);
  paintSheets(scroller);
  decorate(scroller);
}

/** Zooms around the selection, or with none around the middle. @param {number} factor */
function zoomBy(factor) {
  const [view, scroller] = [VIEWS[state.view], byId("view")];
  if (!view.zooms) return;
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = scroller;
  view.zoom = Math.min(view.zooms[1], Math.max(view.zooms[0], (view.zoom ?? 1) * factor));
  drawView();
  scroller.scrollTo(
    ((scrollLeft + clientWidth / 2) * scroller.scrollWidth) / scrollWidth - clientWidth / 2,
    ((scrollTop + clientHeight / 2) * scroller.scrollHeight) / scrollHeight - clientHeight / 2,
  );
  reveal(scroller, true);
}

/** @param {string} run @param {boolean} open */
function openRun(run, open) {
  if (open === openRuns.has(run) || runOf[parse(run)[1]].length < SHORTEST_FOLD) return;
  if (open) openRuns.add(run);
  else openRuns.delete(run);
  drawList();
  if (VIEWS[state.view].draw === gridView) drawView();
}

/**
 * Shows a place. An item of another camera brings its camera with it.
 * @param {Partial<Place>} place
 * @param {boolean} scrolls Whether the view goes to the selection.
 */
function show(place, scrolls = true) {
  const last = { ...state };
  Object.assign(state, place);
  if (nameOf(state.item) === undefined) state.item = "";
  const owner = shownByCamera.findIndex(({ section }) => section === ownerOf(state.item));
  if (owner >= 0) state.camera = owner;
  const [pass, view] = [passOf(state.item), VIEWS[state.view]];

  if (state.camera !== last.camera) drawList();
  if (state.view !== last.view) byId("view").scrollTo(0, 0);
  const leftOut =
    view.draw === screensView &&
    passes.length > MOST_SCISSORS &&
    pass?.scissor &&
    !byId("view").querySelector(`[data-item="${passItem(pass)}"]`);
  if (state.view !== last.view || state.camera !== last.camera || leftOut) drawView();
  if (pass && !state.item.startsWith("run")) openRun(runItem(pass), true);
  if (state.item !== last.item || last.view < 0) {
    const hadFocus = byId("details").contains(document.activeElement);
    fill(byId("details"), detailsOf(state.item));
    byId("details").scrollTo(0, 0);
    if (hadFocus) byId("details").focus();
  }

  cameraBox.selectedIndex = state.camera;
  [...byId("tabs").children].forEach((tab, index) => tab.setAttribute("aria-selected", String(index === state.view)));
  byId("view").setAttribute("aria-label", view.name);
  byId("list").setAttribute("aria-activedescendant", state.item);
  reveal(byId("list"));
  if (scrolls) reveal(byId("view"));
  else decorate(byId("view"));
  const file = location.pathname.split("/").at(-1) ?? "";
  const camera = dump.cameras.length > 1 && shownByCamera[state.camera].section.name;
  const parts = [nameOf(state.item), view.name, camera, new URLSearchParams(`=${file}`).get(""), isComparing && side];
  document.title = [...parts.filter(Boolean), "Framewright"].join(" · ");
}

/**
 * Shows a place, and puts it in the address.
 * @param {Partial<Place>} place
 * @param {{ scrolls?: boolean, passing?: boolean }} how Back does not stop at a place that is only passed through.
 */
function go(place, { scrolls = true, passing = false } = {}) {
  const { title } = document;
  show(place, scrolls);
  const address = `#${VIEWS[state.view].name.toLowerCase()}/${state.camera}/${state.item}`;
  if (address === location.hash) return;
  // The entry that is left keeps the title that it has at that moment.
  const next = document.title;
  document.title = title;
  try {
    history[passing ? "replaceState" : "pushState"](null, "", address);
  } catch {
    // Browsers limit how often the address may change, and a key that is held down gets there.
  }
  document.title = next;
}

function followAddress() {
  const [name, camera, item = ""] = location.hash.replace(/%3A/i, ":").slice(1).split("/");
  const view = VIEWS.findIndex((each) => each.name.toLowerCase() === (name || (isComparing && "compare")));
  show({ view: Math.max(0, view), camera: shownByCamera[Number(camera)] ? Number(camera) : 0, item });
}

/** Keeps the selection, as that camera has it. @param {number} index */
function showCamera(index) {
  const camera = (index + shownByCamera.length) % shownByCamera.length;
  go({ camera, item: twinOf(state.item, shownByCamera[camera].section) });
}

/** @type {Record<string, string>} */
const SINGULAR = { "render passes": "render pass", barriers: "barrier", copies: "copy" };

function drawHeader() {
  const totals = totalsOf(dump).filter(([, value]) => !isNaN(value));
  fill(
    byId("totals"),
    totals.map(([label, value, text], index) =>
      make("div", [
        make("dt", value === 1 ? (SINGULAR[label] ?? label) : label),
        make("dd", text(value) + (index ? "" : ` of ${countText(passes.length)}`)),
      ]),
    ),
  );
  fill(
    cameraBox,
    shownByCamera.map(({ section }) => make("option", [section.name, section.size && ` · ${section.size.join("×")}`])),
  );
  const sideLink = (/** @type {string} */ which) =>
    make("a.tool", which, { href: sideAddress(which, "summary"), "aria-current": String(which === side) });
  fill(byId("side"), isComparing ? SIDES.map(sideLink) : []);
  const severity = errorIndices.length ? "error" : "warning";
  const count = errorIndices.length || dump.diagnostics.length;
  fill(
    byId("tabs"),
    VIEWS.map(({ name }, view) => {
      const badge = view === 0 && count > 0 && make(`b.badge.${severity}`, countText(count));
      const tab = button("button", [name, badge], () => go({ view }));
      return Object.assign(tab, { role: "tab", id: `${name.toLowerCase()}-tab` });
    }),
  );
}
