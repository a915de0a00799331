// The list at the left: one camera's frame, or what a search finds in all of them.

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));

/** What the list has, row by row: items, and headings that start with a space. @type {string[]} */
let rows = [];
/** The items that the search matches, if there is one. @type {Set<string> | undefined} */
let matches;

/** The words that a search looks in. @param {string} item @returns {unknown[]} */
function wordsOf(item) {
  const [[type, id], pass] = [parse(item), passOf(item)];
  const common = [nameOf(item), ownerOf(item)?.name];
  if (type === "resource") {
    // The host's channels belong to none of the features that use them.
    const features = /^@(scene|frame)\./.test(resources[id].name) ? [] : usersOf[id].map((user) => user.feature);
    return [...common, extentText(resources[id]), ...new Set(features)];
  }
  if (type === "step" || !pass) return [...common, pass?.name, pass?.feature, pass?.file];
  const { feature, kind, phase, status, queue, file, reads, writes } = pass;
  const fused = fusedInto.has(pass.fused ?? pass.id) && "fused";
  return [...common, feature ?? "host", kind, phase, status, queue, file, fused, ...reads, ...writes];
}

/** Every section's items with their words, made when the first search needs them. @type {{ section: Section, texts: string[][] }[] | undefined} */
let searchable;

/** The rows of what matches all of these words, camera by camera. @param {string[]} words */
function search(words) {
  searchable ??= sections.map((section) => {
    const unattached = (transfersFor.get(undefined) ?? []).filter(
      ({ resource }) => sectionOf.get(resource) === section,
    );
    const items = [
      ...section.passes.flatMap(withTransfers),
      ...unattached.map(({ index }) => `step:${index}`),
      ...section.resources.map(({ id }) => `resource:${id}`),
    ];
    return { section, texts: items.map((item) => [item, wordsOf(item).filter(Boolean).join(" ").toLowerCase()]) };
  });
  return searchable.flatMap(({ section, texts }) => {
    const found = texts.filter(([, text]) => words.every((word) => text.includes(word))).map(([item]) => item);
    return found.length ? [` ${section === dump.once ? "Once a frame" : section.name}`, ...found] : [];
  });
}

/** What a row says beside its name. @param {string} item */
function rowNote(item) {
  const [type, id] = parse(item);
  if (type === "step") return bytesText(transfers.get(id)?.bytes ?? 0);
  if (type === "resource") return resources[id].steps ? bytesText(resources[id].bytes) : "unused";
  if (type === "run") return looks(item) === "failed" ? "failed" : `${countText(runOf[id].filter(ran).length)} ran`;
  const { status, gpuMs, fused } = passes[id];
  return status !== "ran" ? status : (fused ?? id) !== id ? "fused" : gpuMs !== null && timeText(gpuMs);
}

/** @param {number} index */
function drawRow(index) {
  const [item, pass] = [rows[index], passOf(rows[index])];
  if (item.startsWith(" ")) return make("h3", item.trim(), { role: "presentation" });
  const isRun = item.startsWith("run");
  const nested = !matches && !isRun && pass && openRuns.has(runItem(pass)) ? "nested" : "";
  const row = make(
    `div.row.${looks(item)}.${nested}`,
    [
      isRun && make("i.twist", openRuns.has(item) ? "▾" : "▸"),
      make("span", nameOf(item)),
      make("small", rowNote(item)),
    ],
    { ...picks(item), role: "option", id: item },
  );
  return row;
}

const listed = () => rows.filter((row) => !row.startsWith(" "));

function drawList() {
  const shown = shownByCamera[state.camera];
  const words = searchBox.value.toLowerCase().split(/\s+/).filter(Boolean);
  rows = words.length
    ? search(words)
    : [" Passes", ...timeline(shown), " Resources", ...shown.resources.map(({ id }) => `resource:${id}`)];
  const runs = (/** @type {string} */ item) => (item.startsWith("pass") ? [runItem(passes[parse(item)[1]])] : []);
  matches = words.length ? new Set(listed().flatMap((item) => [item, ...runs(item)])) : undefined;
  byId("found").textContent = matches ? `${countText(listed().length)} found` : "";
  fill(byId("list"), [rowSheet(rows, drawRow)]);
  paint(byId("list"));
}
