// The reasons behind whatever is selected.

/** Longer lists are cut short, since a target can have thousands of decals. */
const MOST_LISTED = 60;

/**
 * A heading and its list, or nothing if the list is empty.
 * @template T
 * @param {string} heading
 * @param {T[]} entries
 * @param {(entry: T) => Child | Child[]} describe
 */
function listing(heading, entries, describe) {
  const rows = entries.slice(0, MOST_LISTED).map((entry) => make("li", describe(entry)));
  const more = entries.length > MOST_LISTED && make("li.note", `and ${countText(entries.length - MOST_LISTED)} more`);
  return entries.length > 0 && make("section", [make("h3", heading), make("ul", [...rows, more])]);
}

/** A reason as a sentence, with what is in backticks as code. @param {string} why */
function reason(why, tag = "p") {
  const parts = (why.charAt(0).toUpperCase() + why.slice(1)).split(/`([^`]*)`/);
  return make(
    tag,
    parts.map((part, index) => (index % 2 ? make("code", part) : part)),
  );
}

/** @param {Block} range @param {number} id The resource that it is a part of. */
function blockText({ mip, mips, layer, layers }, id) {
  const image = resources[id].extent.image;
  /** @type {(noun: string, first: number, count: number) => string} */
  const span = (noun, first, count) => (count > 1 ? `, ${noun}s ${first}–${first + count - 1}` : `, ${noun} ${first}`);
  if (!image) return "";
  return (
    (mips < image.mips ? span("mip", mip, mips) : "") + (layers < image.layers ? span("layer", layer, layers) : "")
  );
}

/** @param {Barrier} barrier */
function barrierDetails({ resource, range, src, dst, why }) {
  const scope = (/** @type {State} */ state) => [state.stages, state.access].filter(Boolean).join(": ");
  return make("details", [
    reason(`barrier${blockText(range, resource)}: ${why}`, "summary"),
    facts([
      ["on", resourceLink(resource)],
      ["after", make("code", scope(src))],
      ["before", make("code", scope(dst))],
      ["layout", src.layout !== dst.layout && make("code", `${src.layout} → ${dst.layout}`)],
    ]),
  ]);
}

/** @param {string} heading @param {?number} pass */
function preparationList(heading, pass) {
  const entries = (preparations.get(pass) ?? []).flatMap(
    (step) => /** @type {(Barrier | Step)[]} */ (step.barriers ?? [step]),
  );
  return listing(heading, entries, (entry) =>
    "kind" in entry
      ? reason(`${entry.kind.replace("Barrier", " barrier")}: ${entry.why}`)
      : barrierDetails(entry),
  );
}

/** @param {number} index */
const renderPassLink = (index) => make("button.link", `number ${index}`, picks("renderPass", index, "Render pass"));

/** @param {Pass} pass */
function passDetails(pass) {
  const area = pass.renderPass === null ? 0 : dump.renderPasses[pass.renderPass].size.reduce((a, b) => a * b);
  const share = area && pass.shaded ? ` (${((100 * pass.shaded) / area).toFixed(1)}% of its target)` : "";
  const [x, y, width, height] = pass.scissor ?? [];
  const needed = readersOf[pass.id].some(ran)
    ? "a pass that runs reads what it writes"
    : "it writes an output, or is always kept";
  return [
    make("h2", [make("span", pass.name), make(ran(pass) ? "b.badge.ran" : "b.badge", pass.status)]),
    ran(pass) && reason(needed),
    pass.why && reason(pass.why),
    facts([
      ["Feature", pass.feature ?? "host"],
      ["Kind", pass.kind],
      ["Phase", pass.phase],
      ["Camera", sectionOf.get(pass) === dump.once ? "none: it runs once a frame" : sectionOf.get(pass)?.name],
      ["Enqueued", placeText(pass)],
      ["Scissor", pass.scissor && `${width}×${height} at ${x}, ${y}`],
      ["Shaded", ran(pass) && pass.shaded !== null && countText(pass.shaded) + share],
      ["GPU time", pass.gpuMs !== null && timeText(pass.gpuMs)],
      ["Queue", pass.step !== null && [`${pass.queue}, in `, segmentLink(segmentAt[pass.step])]],
      ["Render pass", pass.renderPass !== null && renderPassLink(pass.renderPass)],
    ]),
    listing("The driver's statistics", Object.entries(pass.statistics ?? {}), ([name, value]) => [`${name}: ${value}`]),
    listing("Uses", pass.uses, (use) => [
      resourceLink(use.resource),
      make(
        "span.note",
        ` ${use.usage}${use.contents === "keep" ? "" : `, ${use.contents}`}${blockText(use.range, use.resource)}`,
      ),
      use.sees.length > 0 &&
        make("div.note", ["from ", ...use.sees.slice(0, MOST_LISTED).map((id) => passLink(passes[id]))]),
    ]),
    preparationList("Before it", pass.id),
    listing("Read by", readersOf[pass.id], passLink),
  ];
}

/** @param {Resource} resource */
function resourceDetails(resource) {
  const { id, heap, offset, bytes } = resource;
  const start = offset ?? 0;
  const sharers = resources.filter(
    (other) =>
      heap !== null &&
      other.heap === heap &&
      other !== resource &&
      (other.offset ?? 0) < start + bytes &&
      start < (other.offset ?? 0) + other.bytes,
  );
  const barriers = dump.steps.flatMap((step) => step.barriers ?? []).filter((barrier) => barrier.resource === id);
  return [
    make("h2", resourceName(resource)),
    reason(resource.why),
    facts([
      ["Type", extentText(resource)],
      ["Size", bytesText(bytes) + (dump.estimated || heap === null ? ", estimated" : "")],
      ["Camera", sectionOf.get(resource) === dump.once ? "shared by all" : sectionOf.get(resource)?.name],
      [
        "Memory",
        heap !== null && [make("button.link", `heap ${heap}`, picks("heap", heap, "Heap")), ` at ${countText(start)}`],
      ],
      ["In use", resource.steps && `steps ${resource.steps.join(" to ")}`],
    ]),
    listing("Used by", usersOf[id], (pass) => [
      passLink(pass),
      make(
        "span.note",
        ` ${pass.uses
          .filter((use) => use.resource === id)
          .map((use) => use.usage)
          .join(", ")}`,
      ),
    ]),
    listing("Barriers", barriers, barrierDetails),
    listing("Shares memory with", sharers, (other) => [
      resourceLink(other.id),
      make("span.note", ` ${sectionOf.get(other)?.name}`),
    ]),
  ];
}

/** @param {number} index */
function renderPassDetails(index) {
  const { size, why, secondary, multiview, attachments } = dump.renderPasses[index];
  return [
    make("h2", `Render pass ${index}`),
    reason(`it starts here because ${why}`),
    facts([
      ["Size", size.join("×")],
      ["Views", multiview && "one for each layer"],
      ["Recorded", secondary && "into secondary command buffers"],
    ]),
    listing("Attachments", attachments, (each) => [resourceLink(each.resource), reason(each.why, "p.note")]),
    listing(
      "Passes",
      passes.filter((pass) => pass.renderPass === index),
      passLink,
    ),
  ];
}

/** @param {number} index */
function segmentDetails(index) {
  const { queue, steps, waits, why } = dump.segments[index];
  const waiting = [...dump.segments.keys()].filter((other) => dump.segments[other].waits.includes(index));
  const withQueue = (/** @type {number} */ other) => [
    segmentLink(other),
    make("span.note", ` ${dump.segments[other].queue}`),
  ];
  return [
    make("h2", `Segment ${index}`),
    reason(`it starts here because ${why}`),
    facts([
      ["Queue", queue],
      ["Steps", steps.length > 1 ? `${steps[0]} to ${steps.at(-1)}` : String(steps[0] ?? "none")],
    ]),
    listing("Waits for", waits, withQueue),
    listing("Waited for by", waiting, withQueue),
    listing("Passes", passesIn.get(index) ?? [], passLink),
    listing(
      "Ownership transfers",
      steps.flatMap((step) => dump.steps[step].barriers ?? []).filter((barrier) => barrier.queues),
      barrierDetails,
    ),
  ];
}

/** @param {number} index */
function heapDetails(index) {
  const heap = dump.heaps[index];
  const held = resources.filter((resource) => resource.heap === index).sort((a, b) => b.bytes - a.bytes);
  return [
    make("h2", `Heap ${index}`),
    reason(
      heap.dedicated
        ? "its one resource asked for memory of its own"
        : `resources of memory class ${heap.class} share it`,
    ),
    facts([
      ["Size", bytesText(heap.bytes)],
      ["Unshared", bytesText(sum(held.map((resource) => resource.bytes)))],
    ]),
    listing("Holds", held, (resource) => [
      resourceLink(resource.id),
      make("span.note", ` ${bytesText(resource.bytes)}`),
    ]),
  ];
}

function frameDetails() {
  const keys = [
    ["/", "search"],
    ["↑ ↓", "previous, next"],
    ["Enter", "go to the details"],
    ["Esc", "back, then clear"],
    ["1–7", "views"],
    ["[ ]", "cameras"],
    ["+ −", "zoom the graph"],
    ["t", "light or dark"],
  ];
  return [
    make("h2", "The frame"),
    make("p", "Select anything to see why it is there."),
    facts([
      ["Device", dump.device ?? "none"],
      ["Transient", bytesText(dump.transientBytes)],
      ["Unshared", bytesText(dump.unaliasedBytes)],
      ["Peak live", bytesText(dump.peakLiveBytes)],
      ["Sizes", dump.estimated ? "estimated from packed texels" : "the driver's"],
    ]),
    preparationList("After the last pass", null),
    listing("Keys", keys, ([key, action]) => [make("kbd", key), ` ${action}`]),
  ];
}
