// The reasons behind whatever else is selected.

/** @param {Resource} resource */
function resourceDetails(resource) {
  const { id, heap, offset, bytes } = resource;
  const start = offset ?? 0;
  const sharers = placedResources.filter(
    (other) =>
      other.heap === heap &&
      other !== resource &&
      (other.offset ?? 0) < start + bytes &&
      start < (other.offset ?? 0) + other.bytes,
  );
  const barriers = dump.steps.flatMap((step) => step.barriers ?? []).filter((barrier) => barrier.resource === id);
  const usesOf = (/** @type {Pass} */ pass) => pass.uses.filter((use) => use.resource === id);
  const usages = (/** @type {Pass} */ pass) => note([...new Set(usesOf(pass).map((use) => use.usage))].join(", "));
  const users = (/** @type {boolean} */ writes) =>
    usersOf[id].filter((pass) => usesOf(pass).some((use) => isWrite(use) === writes));
  return [
    make("h2", resourceName(resource)),
    reason(resource.why),
    facts([
      ["Type", extentText(resource)],
      ["Size", bytesText(bytes) + (dump.estimated || heap === null ? ", estimated" : "")],
      ["Camera", sectionOf.get(resource) === dump.once ? "shared by all" : sectionOf.get(resource)?.name],
      ["Memory", heap !== null && [link(`heap:${heap}`), ` at ${countText(start)}`]],
      ["In use", resource.steps && `steps ${resource.steps.join(" to ")}`],
    ]),
    passListing("Written by", users(true), usages),
    passListing("Read by", users(false), usages),
    transferListing(
      "Copies and clears",
      [...transfers.values()].filter(({ step }) => step.resources?.includes(id)),
    ),
    listing("Barriers", barriers, barrierDetails),
    listing("Shares memory with", sharers, (other) => [resourceLink(other.id), cameraNote(`resource:${other.id}`)]),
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
    passListing(
      "Passes",
      passes.filter((pass) => pass.renderPass === index),
    ),
  ];
}

/** @param {number} index */
function segmentDetails(index) {
  const { queue, steps, waits, why } = dump.segments[index];
  const waiting = [...dump.segments.keys()].filter((other) => dump.segments[other].waits.includes(index));
  const withQueue = (/** @type {number} */ other) => [link(`segment:${other}`), note(dump.segments[other].queue)];
  return [
    make("h2", `Segment ${index}`),
    reason(`it starts here because ${why}`),
    facts([
      ["Queue", queue],
      ["Steps", steps.length > 1 ? `${steps[0]} to ${steps.at(-1)}` : String(steps[0] ?? "none")],
    ]),
    listing("Waits for", waits, withQueue),
    listing("Waited for by", waiting, withQueue),
    passListing("Passes", passesIn.get(index) ?? []),
    listing(
      "Ownership transfers",
      steps.flatMap((step) => dump.steps[step].barriers ?? []).filter((barrier) => barrier.queues),
      barrierDetails,
    ),
  ];
}

/** The largest first. @param {string} heading @param {Resource[]} all */
const sizeListing = (heading, all) =>
  listing(
    heading,
    all.toSorted((a, b) => b.bytes - a.bytes),
    ({ id, bytes }) => [resourceLink(id), note(bytesText(bytes)), cameraNote(`resource:${id}`)],
  );

/** @param {number} index */
function heapDetails(index) {
  const heap = dump.heaps[index];
  const held = resources.filter((resource) => resource.heap === index);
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
    sizeListing("Holds", held),
  ];
}

/** @param {number} step */
const liveAt = (step) => placedResources.filter(({ steps }) => steps && steps[0] <= step && step <= steps[1]);

/** When a step is, by the pass that it runs or prepares for. @param {number} step */
function whenText(step) {
  const pass = passesAt.get(step)?.[0] ?? passes[dump.steps[step].pass ?? -1];
  if (!pass) return ["at the end of the frame"];
  const camera = dump.cameras.length > 1 && sectionOf.get(pass) !== dump.once && ` for ${sectionOf.get(pass)?.name}`;
  return [passesAt.has(step) ? "during " : "just before ", passLink(pass), camera];
}

/** @param {number} step */
const momentDetails = (step) => [
  make("h2", liveBytes[step] === liveBytes[peakStep] ? "The peak of memory" : `Memory at step ${step}`),
  make("p", [`${bytesText(liveBytes[step])} is live `, ...whenText(step)]),
  sizeListing("Live then", liveAt(step)),
];

/** @param {number} index */
function messageDetails(index) {
  const message = dump.diagnostics[index];
  return [
    make("h2", [make("span", message.code), make(`b.badge.${message.severity}`, message.severity)]),
    placeOf(message),
    make("pre", message.message),
    passListing("Passes that failed", victimsOf.get(index) ?? [], (pass) => cameraNote(passItem(pass))),
  ];
}

function frameDetails() {
  const keys = [
    ["/", "search"],
    ["↑ ↓", "previous, next"],
    ["→ ←", "open, fold a run"],
    ["Enter", "go to the details"],
    ["Esc", "back, then clear"],
    [`1–${VIEWS.length}`, "views"],
    ["[ ]", "cameras"],
    ["+ −", "zoom"],
    ["t", "light or dark"],
  ];
  return [
    make("h2", "The frame"),
    make("p", "Select anything to see why it is there."),
    facts([
      ["Device", dump.device ?? "none"],
      ["Passes", statusesText(passes)],
      ["Traffic", trafficText(dump.traffic)],
      ["Transient", bytesText(dump.transientBytes)],
      ["Unshared", bytesText(dump.unaliasedBytes)],
      ["Peak live", placedResources.length > 0 && link(`moment:${peakStep}`, bytesText(liveBytes[peakStep]))],
      ["Sizes", dump.estimated ? "estimated from packed texels" : "the driver's"],
    ]),
    preparationList("After the last pass", null),
    listing("Keys", keys, ([key, action]) => [make("kbd", key), ` ${action}`]),
  ];
}

/** @param {string} item One that exists, or none. @returns {Child[]} */
function detailsOf(item) {
  const [type, id] = parse(item);
  const transfer = transfers.get(id);
  /** @type {Record<string, () => Child[]>} */
  const byType = {
    pass: () => passDetails(passes[id]),
    run: () => runDetails(passes[id]),
    step: () => (transfer ? transferDetails(transfer) : []),
    resource: () => resourceDetails(resources[id]),
    renderPass: () => renderPassDetails(id),
    heap: () => heapDetails(id),
    segment: () => segmentDetails(id),
    moment: () => momentDetails(id),
    message: () => messageDetails(id),
  };
  return (byType[type] ?? frameDetails)();
}
