// The dump, and ways to find things in it. The types are the parts of the JSON Schema that the viewer reads.

/**
 * @typedef {{ mip: number, mips: number, layer: number, layers: number }} Block
 * @typedef {{ resource: number, usage: string, contents: string, range: Block, sees: number[] }} Use
 * @typedef {{ id: number, name: string, feature: ?string, kind: string, phase: ?string, status: string, why: string,
 *   scissor: ?number[], shaded: ?number, renderPass: ?number, reads: string[], writes: string[], gpuMs: ?number,
 *   file: ?string, line: ?number, step: ?number, queue: ?string, uses: Use[],
 *   statistics?: ?Record<string, number> }} Pass
 * @typedef {{ format: string | number, size: number[], mips: number, layers: number, samples?: number }} Picture
 * @typedef {{ id: number, name: string, bytes: number, heap: ?number, offset: ?number,
 *   extent: { image?: Picture, structure?: [string, number] }, imported: boolean, origin: string, why: string, steps: ?number[] }} Resource
 * @typedef {{ name: string, size: ?number[], passes: Pass[], resources: Resource[] }} Section
 * @typedef {{ stages: string, access: string, layout: string }} State
 * @typedef {{ resource: number, range: Block, src: State, dst: State, queues?: string[], why: string }} Barrier
 * @typedef {{ kind: string, why?: string, pass: ?number, resources?: number[], barriers?: Barrier[] }} Step
 * @typedef {{ queue: string, steps: number[], waits: number[], why: string }} Segment
 * @typedef {{ size: number[], why: string, secondary?: boolean, multiview?: boolean,
 *   attachments: { resource: number, why: string }[] }} RenderPass
 * @typedef {{ bytes: number, class: number, dedicated: boolean }} Heap
 * @typedef {{ severity: string, code: string, message: string, file: ?string, line: ?number }} Message
 * @typedef {{ compileMs: number, recordMs: number, hooks: { feature: string, ms: number }[] }} CpuTimes
 * @typedef {{ device: ?string, estimated: boolean, transientBytes: number, unaliasedBytes: number,
 *   peakLiveBytes: number, cameras: Section[], once: Section, segments: Segment[], steps: Step[],
 *   renderPasses: RenderPass[], heaps: Heap[], cpu: ?CpuTimes, diagnostics: Message[] }} Dump
 * @typedef {{ section: Section, passes: Pass[], resources: Resource[] }} Shown One camera, with what runs once.
 */

/** @type {Dump} */
const dump = JSON.parse(document.getElementById("dump")?.textContent ?? "");
const sections = [dump.once, ...dump.cameras];

/** Both are indexed by id. */
const passes = sections.flatMap((section) => section.passes).sort((a, b) => a.id - b.id);
const resources = sections.flatMap((section) => section.resources).sort((a, b) => a.id - b.id);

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

/** The barriers, clears and copies, by the id of the pass that they come before. Null is the end of the frame. */
const preparations = Map.groupBy(
  dump.steps.filter((step) => step.why || step.barriers),
  (step) => step.pass,
);

/** By step, the index of its segment. */
const segmentAt = dump.segments.flatMap((segment, index) => segment.steps.map(() => index));

/** The passes that ran, in the order recorded, by the index of their segment. */
const passesIn = Map.groupBy(
  passes.filter((pass) => pass.step !== null).sort((a, b) => (a.step ?? 0) - (b.step ?? 0)),
  (pass) => segmentAt[pass.step ?? 0],
);

/** @param {Use} use */
const isWrite = (use) => /Write$|^resolve|^(color|host|build|buildScratch)$/.test(use.usage);

/** @param {Pass} pass */
const ran = (pass) => pass.status === "ran";

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {number[]} numbers */
const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);

const isTimed = passes.some((pass) => pass.gpuMs !== null);
