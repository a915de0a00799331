// State, selection, search and the keyboard.

/** @type {{ name: string, draw: (shown: Shown) => Child[] }[]} */
const VIEWS = [
  { name: "Graph", draw: graphView },
  { name: "Grid", draw: gridView },
  { name: "Memory", draw: memoryView },
  { name: "Screens", draw: screensView },
  { name: "Cost", draw: costView },
  { name: "Diagnostics", draw: diagnosticsView },
  { name: "Queues", draw: queuesView },
];

/** `item` is empty, or a type and an id such as `pass:3`. */
const state = { camera: 0, view: 0, item: "", zoom: 1 };
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const cameraBox = /** @type {HTMLSelectElement} */ (byId("camera"));

/** The text that a search looks in, by item. */
const searchable = new Map(
  [
    ...passes.map(
      (pass) =>
        /** @type {const} */ ([
          `pass:${pass.id}`,
          [
            pass.name,
            pass.feature ?? "host",
            pass.kind,
            pass.phase,
            pass.status,
            pass.queue,
            pass.file,
            ...pass.reads,
            ...pass.writes,
          ],
        ]),
    ),
    ...resources.map((each) => /** @type {const} */ ([`resource:${each.id}`, [resourceName(each), extentText(each)]])),
  ].map(([item, words]) => [String(item), words.join(" ").toLowerCase()]),
);

/** @param {string} item @returns {{ owner?: Section, details: Child[] } | undefined} */
function lookUp(item) {
  const [type, id] = [item.split(":")[0], Number(item.split(":")[1])];
  if (type === "pass" && passes[id]) return { owner: sectionOf.get(passes[id]), details: passDetails(passes[id]) };
  if (type === "resource" && resources[id])
    return { owner: sectionOf.get(resources[id]), details: resourceDetails(resources[id]) };
  if (type === "renderPass" && dump.renderPasses[id]) return { details: renderPassDetails(id) };
  if (type === "heap" && dump.heaps[id]) return { details: heapDetails(id) };
  if (type === "segment" && dump.segments[id]) return { details: segmentDetails(id) };
  return undefined;
}

/** @param {string} id @param {Child[]} children */
function fill(id, children) {
  byId(id).replaceChildren();
  for (const child of children) if (child) byId(id).append(child);
}

/** The elements under `root` that stand for something, each with its items: a graph node may stand for a run. */
function* picked(/** @type {ParentNode} */ root) {
  for (const element of /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll("[data-item]"))) {
    const { item = "", first, count } = element.dataset;
    const run = count && Array.from({ length: Number(count) }, (_, index) => `pass:${Number(first) + index}`);
    yield { element, items: run || [item] };
  }
}

function drawCamera() {
  const shown = shownByCamera[state.camera];
  cameraBox.selectedIndex = state.camera;
  /** @type {(classes: string, type: "pass" | "resource", id: number, name: string, note: Child) => HTMLElement} */
  const row = (classes, type, id, name, note) =>
    make(`div.row.${classes}`, [make("span", name), make("small", note)], {
      ...picks(type, id, name),
      role: "option",
      id: `${type}:${id}`,
    });
  fill("list", [
    make("h3", "Passes", { role: "presentation" }),
    ...shown.passes.map((pass) =>
      row(
        looks(pass),
        "pass",
        pass.id,
        pass.name,
        ran(pass) ? pass.gpuMs !== null && timeText(pass.gpuMs) : pass.status,
      ),
    ),
    make("h3", "Resources", { role: "presentation" }),
    ...shown.resources.map((each) =>
      row(
        each.steps ? "resource" : "resource.skipped",
        "resource",
        each.id,
        resourceName(each),
        each.steps ? bytesText(each.bytes) : "unused",
      ),
    ),
  ]);
  drawView();
}

function drawView() {
  [...byId("tabs").children].forEach((tab, index) => tab.setAttribute("aria-selected", String(index === state.view)));
  byId("view").setAttribute("aria-label", VIEWS[state.view].name);
  fill("view", VIEWS[state.view].draw(shownByCamera[state.camera]));
  byId("view").scrollTo(0, 0);
  const graph = byId("view").querySelector("svg");
  if (graph) zoomTo(Math.max(0.6, Math.min(1, byId("view").clientWidth / (graph.viewBox.baseVal.width + 4))));
  filter();
  highlight(true);
}

/** @param {number} zoom */
function zoomTo(zoom) {
  state.zoom = Math.min(2, Math.max(0.1, zoom));
  byId("view").querySelector("svg")?.style.setProperty("zoom", String(state.zoom));
}

function filter() {
  const words = searchBox.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (/** @type {string} */ item) => words.every((word) => searchable.get(item)?.includes(word) ?? true);
  for (const { element, items } of picked(byId("list"))) element.hidden = !items.some(matches);
  for (const { element, items } of picked(byId("view"))) element.classList.toggle("dim", !items.some(matches));
  byId("found").textContent = words.length ? `${countText(listed().length)} found` : "";
}

const listed = () => [...byId("list").querySelectorAll(".row:not([hidden])")].map((row) => row.id);

/** Marks the selection everywhere. @param {boolean} reveal Whether to scroll the view to it. */
function highlight(reveal) {
  const previous = document.querySelectorAll(".selected");
  previous.forEach((element) => (element.classList.remove("selected"), element.removeAttribute("aria-selected")));
  const row = document.getElementById(state.item);
  row?.classList.add("selected");
  row?.setAttribute("aria-selected", "true");
  row?.scrollIntoView({ block: "nearest" });
  byId("list").setAttribute("aria-activedescendant", row?.id ?? "");

  const found = [...picked(byId("view"))]
    .filter(({ items }) => items.includes(state.item))
    .map(({ element }) => element);
  found.forEach((element) => element.classList.add("selected"));
  const node = found[0]?.dataset.item;
  for (const edge of node ? byId("view").querySelectorAll(`[data-from="${node}"], [data-to="${node}"]`) : []) {
    edge.classList.add("selected");
    // Edges share their trunks, so these must be painted over the others.
    edge.parentNode?.insertBefore(edge, edge.parentNode.querySelector(".node"));
  }
  const target =
    found.find((each) => each.matches(".write")) ?? found.find((each) => each.matches(".cell, .life")) ?? found[0];
  if (reveal) target?.scrollIntoView({ block: "nearest", inline: "nearest" });
  history.replaceState(null, "", `#${VIEWS[state.view].name.toLowerCase()}/${state.camera}/${state.item}`);
}

/** @param {string} item @param {boolean} reveal */
function select(item, reveal = true) {
  const found = lookUp(item);
  const hadFocus = byId("details").contains(document.activeElement);
  state.item = found ? item : "";
  fill("details", found?.details ?? frameDetails());
  byId("details").scrollTo(0, 0);
  if (hadFocus) byId("details").focus();
  const camera = shownByCamera.findIndex((shown) => shown.section === found?.owner);
  if (camera < 0 || camera === state.camera) return highlight(reveal);
  state.camera = camera;
  drawCamera();
}

/** Moves the selection along the list. @param {number} rows */
function move(rows) {
  const items = listed();
  const index = Math.min(items.length - 1, Math.max(0, items.indexOf(state.item) + rows));
  if (index >= 0) select(items[index]);
}

/** @param {number} camera */
function showCamera(camera) {
  state.camera = (camera + shownByCamera.length) % shownByCamera.length;
  state.item = "";
  fill("details", frameDetails());
  drawCamera();
}

/** @param {number} view */
function showView(view) {
  state.view = view;
  drawView();
}

function switchTheme() {
  const root = document.documentElement.style;
  const dark = root.colorScheme ? root.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.colorScheme = dark ? "light" : "dark";
}

function goBack() {
  if (
    document.activeElement === searchBox ||
    document.activeElement === byId("list") ||
    document.activeElement === document.body
  ) {
    if (searchBox.value) searchBox.value = "";
    else select("");
    filter();
  }
  byId("list").focus();
}

/** Keys that also work while typing a search. @type {Record<string, () => void>} */
const LIST_KEYS = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  PageDown: () => move(20),
  PageUp: () => move(-20),
  Enter: () => (listed().includes(state.item) || move(1), byId("details").focus()),
};

/** @type {Record<string, () => void>} */
const LETTER_KEYS = {
  "/": () => (searchBox.focus(), searchBox.select()),
  "[": () => showCamera(state.camera - 1),
  "]": () => showCamera(state.camera + 1),
  "+": () => zoomTo(state.zoom * 1.25),
  "=": () => zoomTo(state.zoom * 1.25),
  "-": () => zoomTo(state.zoom / 1.25),
  j: () => move(1),
  k: () => move(-1),
  t: switchTheme,
  ...Object.fromEntries(VIEWS.map((_, index) => [String(index + 1), () => showView(index)])),
};

/** @param {KeyboardEvent} event */
function keyAction({ key, target }) {
  if (key === "Escape") return goBack;
  if (target === searchBox) return LIST_KEYS[key];
  if (target !== byId("list") && target !== document.body) return LETTER_KEYS[key];
  return key === "Home" || key === "End"
    ? () => move(key === "End" ? Infinity : -Infinity)
    : (LIST_KEYS[key] ?? LETTER_KEYS[key]);
}

function start() {
  const barriers = sum(dump.steps.map((step) => step.barriers?.length ?? 0));
  const totals = [
    ["passes ran", `${countText(passes.filter(ran).length)} of ${countText(passes.length)}`],
    ["render passes", countText(dump.renderPasses.length)],
    ["barriers", countText(barriers)],
    [dump.estimated ? "transient, estimated" : "transient", bytesText(dump.transientBytes)],
    ...(isTimed ? [["on the GPU", timeText(sum(passes.map((pass) => pass.gpuMs ?? 0)))]] : []),
  ];
  fill(
    "totals",
    totals.map(([label, value]) => make("div", [make("dt", label), make("dd", value)])),
  );
  fill(
    "camera",
    shownByCamera.map(({ section }) => make("option", [section.name, section.size && ` · ${section.size.join("×")}`])),
  );
  fill(
    "tabs",
    VIEWS.map(({ name, draw }, index) => {
      const count =
        draw === diagnosticsView &&
        dump.diagnostics.length > 0 &&
        make("b.badge.warning", String(dump.diagnostics.length));
      const tab = make("button", [name, count], { role: "tab" });
      tab.addEventListener("click", () => showView(index));
      return tab;
    }),
  );

  searchBox.addEventListener("input", filter);
  cameraBox.addEventListener("change", () => showCamera(cameraBox.selectedIndex));
  byId("theme").addEventListener("click", switchTheme);
  document.addEventListener("click", ({ target }) => {
    const element = target instanceof Element ? target.closest("[data-item]") : null;
    if (!element) return;
    const inView = byId("view").contains(element);
    select(element.getAttribute("data-item") ?? "", !inView);
    if (inView) byId("list").focus({ preventScroll: true });
  });
  document.addEventListener("keydown", (event) => {
    // Some keyboards type brackets with AltGr, which is reported as Ctrl and Alt together.
    const action = event.metaKey || (event.ctrlKey && !event.altKey) ? undefined : keyAction(event);
    if (action) event.preventDefault();
    action?.();
  });

  const [view, camera, item = ""] = location.hash.slice(1).split("/");
  state.view = Math.max(
    0,
    VIEWS.findIndex(({ name }) => name.toLowerCase() === view),
  );
  showCamera(shownByCamera[Number(camera)] ? Number(camera) : 0);
  select(item);
}

start();
