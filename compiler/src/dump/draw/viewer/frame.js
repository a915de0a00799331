// The dump, and ways to find things in it. The types are the parts of the JSON Schema that the viewer reads.

/**
 * @typedef {{ mip: number, mips: number, layer: number, layers: number }} Block
 * @typedef {{ loaded: number, stored: number, copied: number, cleared: number }} Traffic
 * @typedef {{ resource: number, usage: string, contents: string, range: Block, sees: number[] }} Use
 * @typedef {{ id: number, declared: number, name: string, feature: ?string, kind: string, phase: ?string,
 *   status: string, why: string, scissor: ?number[], shaded: ?number, renderPass: ?number, reads: string[],
 *   writes: string[], gpuMs: ?number, file: ?string, line: ?number, step: ?number, queue: ?string, uses: Use[],
 *   statistics?: ?Record<string, number>, fused?: ?number, unfused?: ?string, traffic?: ?Traffic }} Pass
 * @typedef {{ format: string | number, size: number[], mips: number, layers: number, samples?: number }} Texels
 * @typedef {{ id: number, name: string, bytes: number, heap: ?number, offset: ?number, imported: boolean,
 *   extent: { image?: Texels, structure?: [string, number] }, origin: string, why: string, steps: ?number[] }} Resource
 * @typedef {{ name: string, size: ?number[], passes: Pass[], resources: Resource[] }} Section
 * @typedef {{ stages: string, access: string, layout: string }} State
 * @typedef {{ resource: number, range: Block, src: State, dst: State, queues?: string[], why: string }} Barrier
 * @typedef {{ kind: string, why?: string, remedy?: ?string, pass: ?number, resources?: number[], barriers?: Barrier[],
 *   region?: ?number[], traffic?: ?Traffic }} Step
 * @typedef {{ queue: string, steps: number[], waits: number[], why: string }} Segment
 * @typedef {{ size: number[], why: string, secondary?: boolean, multiview?: boolean,
 *   attachments: { resource: number, why: string }[] }} RenderPass
 * @typedef {{ bytes: number, class: number, dedicated: boolean }} Heap
 * @typedef {{ severity: string, code: string, message: string, file: ?string, line: ?number }} Message
 * @typedef {{ compileMs: number, recordMs: number, hooks: { feature: string, ms: number }[] }} CpuTimes
 * @typedef {{ pass: number, name: string, png: string }} Picture
 * @typedef {{ device: ?string, estimated: boolean, transientBytes: number, unaliasedBytes: number,
 *   peakLiveBytes: number, cameras: Section[], once: Section, segments: Segment[], steps: Step[],
 *   renderPasses: RenderPass[], heaps: Heap[], cpu: ?CpuTimes, diagnostics: Message[], traffic?: ?Traffic,
 *   pictures?: Picture[] }} Dump
 * @typedef {{ section: Section, passes: Pass[], resources: Resource[] }} Shown One camera, with what runs once.
 * @typedef {{ index: number, step: Step, resource: Resource, pass?: Pass, bytes: number }} Transfer
 *   A copy or a clear, with the pass that needs it.
 */

/** @param {string} id */
const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

/** A page that compares two dumps explores one of them at a time. */
const isComparing = document.getElementById("before") !== null;
const side = isComparing && location.search === "?before" ? "before" : "after";

/** @type {Dump} */
const dump = embedded(side);
const sections = [dump.once, ...dump.cameras];

/** @param {Pass} pass */
const ran = (pass) => pass.status === "ran";

/** @param {Use} use */
const isWrite = (use) => /Write$|^resolve|^(color|host|build|buildScratch)$/.test(use.usage);

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {number[]} numbers */
const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);

/** @param {?Traffic} [traffic] */
const moved = (traffic) => (traffic ? traffic.loaded + traffic.stored + traffic.copied + traffic.cleared : 0);

/**
 * Cuts a list wherever the key changes. An entry with no key stays alone.
 * @template T
 * @param {T[]} entries
 * @param {(entry: T) => unknown} keyOf
 */
function chunks(entries, keyOf) {
  /** @type {T[][]} */
  const all = [];
  let last;
  for (const entry of entries) {
    const key = keyOf(entry);
    if (key === undefined || key !== last) all.push([]);
    all[all.length - 1].push(entry);
    last = key;
  }
  return all;
}

/** Both are indexed by id. */
const passes = sections.flatMap((section) => section.passes).sort((a, b) => a.id - b.id);
const resources = sections.flatMap((section) => section.resources).sort((a, b) => a.id - b.id);
const isTimed = passes.some((pass) => pass.gpuMs !== null);

/** @type {Map<Pass | Resource, Section>} */
const sectionOf = new Map();
for (const section of sections)
  for (const each of [...section.passes, ...section.resources]) sectionOf.set(each, section);

/** @type {Shown[]} */
const shownByCamera = (dump.cameras.length ? dump.cameras : [dump.once]).map((section) => {
  if (section === dump.once) return { section, passes: section.passes, resources: section.resources };
  const start = section.passes[0]?.id ?? Infinity;
  const before = dump.once.passes.filter((pass) => pass.id < start);
  const after = dump.once.passes.filter((pass) => pass.id > start);
  const firstStep = (/** @type {Resource} */ resource) => resource.steps?.[0] ?? dump.steps.length;
  const all = [...dump.once.resources, ...section.resources].sort((a, b) => firstStep(a) - firstStep(b));
  return { section, passes: [...before, ...section.passes, ...after], resources: all };
});

/** By resource id, the passes that use it. */
const usersOf = resources.map(() => /** @type {Pass[]} */ ([]));
/** By pass id, the passes that see its writes. */
const readersOf = passes.map(() => /** @type {Pass[]} */ ([]));
for (const pass of passes) {
  for (const id of new Set(pass.uses.map((use) => use.resource))) usersOf[id].push(pass);
  for (const id of new Set(pass.uses.flatMap((use) => use.sees))) readersOf[id].push(pass);
}

/** One declared pass, for each camera. */
const twinsOf = Map.groupBy(passes, (pass) => pass.declared);

/** By pass id, its name with a number if its feature has others of that name. Every camera gives it the same. */
const labels = passes.map((pass) => pass.name);
for (const namesakes of Map.groupBy(twinsOf.values(), ([{ feature, name }]) => `${feature}\0${name}`).values()) {
  if (namesakes.length === 1) continue;
  namesakes.sort((a, b) => a[0].declared - b[0].declared);
  namesakes.forEach((twins, index) => twins.forEach((pass) => (labels[pass.id] += ` #${index + 1}`)));
}

/** By pass id, its run: the neighbours with its name and resources, which the graph draws as one box. */
const runOf = chunks(passes, (pass) =>
  JSON.stringify([sectionOf.get(pass)?.name, pass.name, pass.feature, pass.reads, pass.writes]),
).flatMap((run) => run.map(() => run));

/** By the id of the pass whose draw does their work, all that are fused into it. */
const fusedInto = Map.groupBy(passes, (pass) => pass.fused ?? null);

/** The passes that share a draw with this one, and itself. @param {Pass} pass */
function fusedRun(pass) {
  const drawn = passes[pass.fused ?? pass.id];
  return [...new Set([drawn, ...(fusedInto.get(drawn.id) ?? [])])].sort((a, b) => a.id - b.id);
}

/** The steps that only order work, by the id of the pass that they come before. Null is the end of the frame. */
const preparations = Map.groupBy(
  dump.steps.filter((step) => step.barriers || (step.why && !step.resources)),
  (step) => step.pass,
);

const passesAt = Map.groupBy(passes, (pass) => pass.step);

/** By step. @type {Map<number, Transfer>} */
const transfers = new Map();
{
  /** By resource id, the first pass to use it after the step at hand. @type {Pass[]} */
  const nextUser = [];
  const found = [];
  for (const [index, step] of [...dump.steps.entries()].reverse()) {
    for (const pass of passesAt.get(index)?.toReversed() ?? [])
      for (const use of pass.uses) nextUser[use.resource] = pass;
    if (!step.resources?.length) continue;
    const resource = resources[step.resources[0]];
    const bytes = step.traffic ? moved(step.traffic) : resource.bytes;
    found.push({ index, step, resource, pass: nextUser[step.resources[step.resources.length - 1]], bytes });
  }
  for (const transfer of found.reverse()) transfers.set(transfer.index, transfer);
}
const transfersFor = Map.groupBy(transfers.values(), (transfer) => transfer.pass);

/** By step, the index of its segment. */
const segmentAt = dump.segments.flatMap((segment, index) => segment.steps.map(() => index));

/** The passes that ran, in the order recorded, by the index of their segment. */
const passesIn = Map.groupBy(
  dump.steps.flatMap((_, index) => passesAt.get(index) ?? []),
  (pass) => segmentAt[pass.step ?? 0],
);

const picturesOf = Map.groupBy(dump.pictures ?? [], (picture) => picture.pass);

/** The transient resources that have memory. */
const placedResources = resources.filter((resource) => resource.heap !== null && resource.steps);

/** By step, the transient bytes that are live. */
const liveBytes = dump.steps.map(() => 0);
for (const { steps, bytes } of placedResources) {
  const [first, last] = steps ?? [];
  liveBytes[first] += bytes;
  if (last + 1 < liveBytes.length) liveBytes[last + 1] -= bytes;
}
liveBytes.forEach((_, index) => (liveBytes[index] += liveBytes[index - 1] ?? 0));

/** The step at which the most is live, and of several such the first that runs a pass. */
const peakStep = ((most) => {
  const running = liveBytes.findIndex((bytes, index) => bytes === most && passesAt.has(index));
  return running < 0 ? liveBytes.indexOf(most) : running;
})(largest(liveBytes));
