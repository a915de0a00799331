// The mouse and the keyboard.

/** Moves the selection along the list. @param {number} count */
function move(count) {
  const items = listed();
  const index = Math.min(items.length - 1, Math.max(0, items.indexOf(state.item) + count));
  if (index >= 0) go({ item: items[index] }, { passing: state.item !== "" });
}

/** Opens or folds the run that the selection is, or is in. @param {boolean} open */
function openSelection(open) {
  const pass = passOf(state.item);
  if (!pass || runOf[pass.id].length < SHORTEST_FOLD) return;
  openRun(runItem(pass), open);
  if (!open) go({ item: runItem(pass) }, { passing: true });
}

function switchTheme() {
  const root = document.documentElement.style;
  const dark = root.colorScheme ? root.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.colorScheme = dark ? "light" : "dark";
}

function applySearch() {
  byId("list").scrollTo(0, 0);
  drawList();
  decorate(byId("view"));
}

function stepOut() {
  if ([searchBox, byId("list"), document.body].some((element) => element === document.activeElement)) {
    const item = searchBox.value ? state.item : "";
    searchBox.value = "";
    applySearch();
    go({ item });
  }
  byId("list").focus();
}

/** Keys that also work while typing a search. @type {Record<string, () => void>} */
const SEARCH_KEYS = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  PageDown: () => move(20),
  PageUp: () => move(-20),
  Enter: () => (listed().includes(state.item) || move(1), byId("details").focus()),
};

/** @type {Record<string, () => void>} */
const LIST_KEYS = {
  ...SEARCH_KEYS,
  Home: () => move(-Infinity),
  End: () => move(Infinity),
  ArrowRight: () => openSelection(true),
  ArrowLeft: () => openSelection(false),
};

/** @type {Record<string, () => void>} */
const LETTER_KEYS = {
  "/": () => (searchBox.focus(), searchBox.select()),
  "[": () => showCamera(state.camera - 1),
  "]": () => showCamera(state.camera + 1),
  "+": () => zoomBy(1.5),
  "=": () => zoomBy(1.5),
  "-": () => zoomBy(1 / 1.5),
  j: () => move(1),
  k: () => move(-1),
  t: switchTheme,
  ...Object.fromEntries(VIEWS.map((_, view) => [String(view + 1), () => go({ view })])),
};

/** @param {KeyboardEvent} event @returns {(() => void) | undefined} */
function keyAction({ key, target, metaKey, ctrlKey, altKey }) {
  // Some keyboards type brackets with AltGr, which is reported as Ctrl and Alt together. Alt and an arrow is Back.
  if (metaKey || (ctrlKey && !altKey) || (altKey && key.startsWith("Arrow"))) return undefined;
  if (key === "Escape") return stepOut;
  if (target === searchBox) return SEARCH_KEYS[key];
  return target === byId("list") || target === document.body ? (LIST_KEYS[key] ?? LETTER_KEYS[key]) : LETTER_KEYS[key];
}

/** @param {MouseEvent} event */
function pick({ target }) {
  // A control inside a card is not a click on the card, and neither is selecting its text.
  const item = target instanceof Element && target.closest("[data-item], summary, .more")?.getAttribute("data-item");
  if (!item || (target.closest("pre") && getSelection()?.isCollapsed === false)) return;
  const inView = byId("view").contains(target);
  if (item.startsWith("run") && byId("list").contains(target)) openRun(item, !openRuns.has(item));
  go({ item }, { scrolls: !inView });
  if (inView) byId("list").focus({ preventScroll: true });
}

searchBox.addEventListener("input", applySearch);
cameraBox.addEventListener("change", () => showCamera(cameraBox.selectedIndex));
byId("theme").addEventListener("click", switchTheme);
document.addEventListener("click", pick);
document.addEventListener("keydown", (event) => {
  const action = keyAction(event);
  if (action) event.preventDefault();
  action?.();
});
byId("view").addEventListener("wheel", (event) => {
  if (!event.ctrlKey || !VIEWS[state.view].zooms) return;
  event.preventDefault();
  zoomBy(event.deltaY < 0 ? 1.2 : 1 / 1.2);
});
for (const scroller of [byId("list"), byId("view")]) scroller.addEventListener("scroll", () => paint(scroller));
addEventListener("resize", () => (paint(byId("list")), VIEWS[state.view].zooms ? drawView() : paint(byId("view"))));
addEventListener("hashchange", followAddress);

drawHeader();
followAddress();
