// The reasons behind a pass, a run of passes, a copy or a clear.

/** For the copies of a dump that is too old to count traffic or give remedies. */
const COPY_REMEDY =
  "write to another target than the one that is read, or replace every pixel with no blend or `discard`";

/** @param {Transfer} transfer */
const remedyOf = ({ step }) => step.remedy || (step.kind === "copy" && !dump.traffic ? COPY_REMEDY : "");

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
      ["after", make("code", breakable(scope(src)))],
      ["before", make("code", breakable(scope(dst)))],
      ["layout", src.layout !== dst.layout && make("code", breakable(`${src.layout} → ${dst.layout}`))],
    ]),
  ]);
}

/** @param {string} heading @param {?number} pass */
function preparationList(heading, pass) {
  const entries = (preparations.get(pass) ?? []).flatMap(
    (step) => /** @type {(Barrier | Step)[]} */ (step.barriers ?? [step]),
  );
  return listing(heading, entries, (entry) =>
    "kind" in entry ? reason(`${entry.kind.replace("Barrier", " barrier")}: ${entry.why}`) : barrierDetails(entry),
  );
}

/** @param {string} heading @param {Transfer[]} all */
const transferListing = (heading, all) =>
  listing(heading, all, ({ index, bytes, step }) => [
    link(`step:${index}`),
    note(bytesText(bytes)),
    reason(step.why ?? "", "p.note"),
  ]);

/** @param {Pass} pass */
const errorListing = (pass) =>
  pass.status === "failed" &&
  listing("Its error", errorsOf(pass), (index) => [
    link(`message:${index}`),
    note(placeOf(dump.diagnostics[index])),
    make("pre", dump.diagnostics[index].message),
  ]);

/** @param {Pass} pass */
const ownerText = (pass) =>
  sectionOf.get(pass) === dump.once ? "none: it runs once a frame" : sectionOf.get(pass)?.name;

/** What each camera makes of a pass or a run. @param {string} item @param {(twin: Pass) => Child | Child[]} describe */
function cameraListing(item, describe) {
  const twins = twinsOf.get(passes[parse(item)[1]].declared) ?? [];
  const row = (/** @type {Pass} */ twin) =>
    link(item.startsWith("run") ? runItem(twin) : passItem(twin), sectionOf.get(twin)?.name);
  return twins.length > 1 && listing("For each camera", twins, (twin) => [row(twin), ...[describe(twin)].flat()]);
}

/** @param {Pass} pass */
function passDetails(pass) {
  const area = pass.renderPass === null ? 0 : dump.renderPasses[pass.renderPass].size.reduce((a, b) => a * b);
  const share = area && pass.shaded ? ` (${shareText(pass.shaded, area)} of its target)` : "";
  const needed = readersOf[pass.id].some(ran)
    ? "a pass that runs reads what it writes"
    : "it writes an output, or is always kept";
  const fused = fusedRun(pass);
  return [
    make("h2", [make("span", labels[pass.id]), statusBadge(pass.status)]),
    ran(pass) && reason(needed),
    pass.why && reason(pass.why),
    errorListing(pass),
    ...(picturesOf.get(pass.id) ?? []).map(pictureOf),
    facts([
      ["Feature", pass.feature ?? "host"],
      ["Kind", pass.kind],
      ["Phase", pass.phase],
      ["Camera", ownerText(pass)],
      ["Scissor", pass.scissor && regionText(pass.scissor)],
      ["Shaded", ran(pass) && pass.shaded !== null && countText(pass.shaded) + share],
      ["GPU time", pass.gpuMs !== null && timeText(pass.gpuMs)],
      ["Traffic", trafficText(pass.traffic)],
      ["Queue", pass.step !== null && [`${pass.queue}, in `, link(`segment:${segmentAt[pass.step]}`)]],
      ["Drawn in", pass.renderPass !== null && link(`renderPass:${pass.renderPass}`)],
      ["One of", runOf[pass.id].length > 1 && link(runItem(pass))],
    ]),
    pass.file && make("section", [make("h3", "Enqueued at"), placeOf(pass)]),
    cameraListing(passItem(pass), (twin) => [statusBadge(twin.status), twin.scissor && note(regionText(twin.scissor))]),
    fused.length > 1 &&
      passListing(
        "Fused into one draw",
        fused,
        (each) => (each.fused ?? each.id) === each.id && note("draws them all"),
      ),
    pass.unfused && make("section", [make("h3", "Not fused with the pass before"), reason(pass.unfused)]),
    transferListing("Copies and clears", transfersFor.get(pass) ?? []),
    listing("The driver's statistics", Object.entries(pass.statistics ?? {}), ([name, value]) => `${name}: ${value}`),
    listing("Uses", pass.uses, (use) => [
      resourceLink(use.resource),
      note(`${use.usage}${use.contents === "keep" ? "" : `, ${use.contents}`}${blockText(use.range, use.resource)}`),
      use.sees.length > 0 &&
        make("div.note", [
          "from ",
          passList(
            use.sees.map((id) => passes[id]),
            undefined,
            "ul.inline",
          ),
        ]),
    ]),
    preparationList("Before it", pass.id),
    passListing("Read by", readersOf[pass.id]),
  ];
}

/** @param {Pass} first */
function runDetails(first) {
  const members = runOf[first.id];
  const others = (/** @type {Pass[]} */ all) => [...new Set(all)].filter((pass) => runOf[pass.id] !== members);
  const used = new Set(members.flatMap((pass) => pass.uses.map((use) => use.resource)));
  const traffic = sum(members.map((pass) => moved(pass.traffic)));
  const failed = members.find((pass) => pass.status === "failed");
  return [
    make("h2", nameOf(runItem(first))),
    make(
      "p",
      `${counted(members.length, "pass", "passes")} in a row with the same resources: ${statusesText(members)}`,
    ),
    failed && errorListing(failed),
    ...(picturesOf.get(members.findLast((pass) => picturesOf.has(pass.id))?.id ?? -1) ?? []).map(pictureOf),
    facts([
      ["Feature", first.feature ?? "host"],
      ["Kind", first.kind],
      ["Camera", ownerText(first)],
      ["Shaded", countText(sum(members.map((pass) => pass.shaded ?? 0)))],
      ["GPU time", isTimed && timeText(sum(members.map((pass) => pass.gpuMs ?? 0)))],
      ["Traffic", traffic > 0 && bytesText(traffic)],
    ]),
    first.file && make("section", [make("h3", "Enqueued at"), placeOf(first)]),
    cameraListing(runItem(first), (twin) => note(statusesText(runOf[twin.id]))),
    listing("Uses", [...used], resourceLink),
    passListing("Read by", others(members.flatMap((pass) => readersOf[pass.id]))),
    listing("Its passes", members, (pass) => [passLink(pass), note(pass.status)]),
    transferListing(
      "Copies and clears",
      members.flatMap((pass) => transfersFor.get(pass) ?? []),
    ),
  ];
}

/** @param {Transfer} transfer */
function transferDetails(transfer) {
  const { index, step, pass, resource, bytes } = transfer;
  const [from, to] = step.resources ?? [];
  const remedy = remedyOf(transfer);
  return [
    make("h2", nameOf(`step:${index}`)),
    make("section", [make("h3", "Cause"), reason(step.why ?? "")]),
    pass?.file && make("section", [make("h3", "Line"), placeOf(pass)]),
    remedy && make("section", [make("h3", "Remedy"), reason(remedy)]),
    facts([
      ["For", pass && passLink(pass)],
      ["Camera", sectionOf.get(resource)?.name],
      [to === undefined ? "Of" : "From", resourceLink(from)],
      ["To", to !== undefined && resourceLink(to)],
      ["Region", step.region && regionText(step.region)],
      ["Traffic", bytesText(bytes)],
    ]),
  ];
}
