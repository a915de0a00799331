// The other views. Each gives the elements to show for one camera.

/** @param {Shown} shown */
function graphView(shown) {
  const template = document.querySelectorAll("template")[shownByCamera.indexOf(shown)];
  const key = legend([
    ["geometry", "geometry"],
    ["fragment", "fragment"],
    ["compute", "compute"],
    ["native", "other"],
    ["outline", "skipped"],
  ]);
  return [key, make("div.drawing", template.content.cloneNode(true))];
}

/** The whole frame, because cameras reuse each other's memory. @param {Shown} shown */
function memoryView(shown) {
  if (dump.heaps.length === 0) return [make("p.empty", "This frame has no transient memory.")];
  const across = (/** @type {number} */ steps) => (100 * steps) / dump.steps.length;
  const tallest = largest(dump.heaps.map((heap) => heap.bytes));
  const held = Map.groupBy(resources, (resource) => resource.heap);

  const timeline = make("div.timeline");
  let start = 0;
  for (const [step, group] of [...Map.groupBy(passes.filter(ran), (pass) => pass.step ?? 0)].sort(
    (a, b) => a[0] - b[0],
  )) {
    const pass = group[0];
    const title = `${pass.name} (${sectionOf.get(pass)?.name})`;
    const block = make(`div.moment.${looks(pass)}`, make("span", pass.name), picks("pass", pass.id, title));
    timeline.append(placed(block, "%", [across(start), 0, across(step + 1 - start), 100]));
    start = step + 1;
  }

  const maps = dump.heaps.flatMap((heap, index) => {
    const up = (/** @type {number} */ bytes) => (100 * bytes) / heap.bytes;
    const blocks = (held.get(index) ?? []).map((resource) => {
      const [first, last] = resource.steps ?? [0, 0];
      const owner = sectionOf.get(resource);
      const classes = owner === shown.section || owner === dump.once ? resource.origin : "elsewhere";
      const title = `${resourceName(resource)} (${owner?.name}): ${bytesText(resource.bytes)}`;
      const block = make(
        `div.block.${classes}`,
        make("span", resourceName(resource)),
        picks("resource", resource.id, title),
      );
      return placed(block, "%", [
        across(first),
        up(resource.offset ?? 0),
        across(last + 1 - first),
        up(resource.bytes),
      ]);
    });
    const map = make("div.heap", blocks);
    map.style.height = `max(48px, ${(62 * heap.bytes) / tallest}vh)`;
    const axis = make("div.axis", [make("span", "0"), make("span", bytesText(heap.bytes))]);
    return [make("h3", make("button.link", `Heap ${index}`, picks("heap", index, "Heap"))), axis, map];
  });
  const chart = make("div.memory", [make("div.axis", "time →"), timeline, ...maps]);
  chart.style.minWidth = `${dump.steps.length * 1.5}px`;
  const key = legend([
    ["declared", "declared"],
    ["renamed", "renamed"],
    ["snapshot", "snapshot"],
    ["elsewhere", "another camera's"],
  ]);
  return [key, chart];
}

/** Every camera, so that they can be compared. */
function screensView() {
  const screens = dump.cameras.map((camera) => {
    const drawn = camera.passes.flatMap((pass) => {
      if (!pass.scissor || pass.renderPass === null) return [];
      const size = dump.renderPasses[pass.renderPass].size;
      return [{ pass, box: pass.scissor.map((pixels, index) => (100 * pixels) / size[index % 2]) }];
    });
    // Small ones go on top, where they can be clicked.
    const bounded = drawn
      .filter(({ box }) => box[2] < 100 || box[3] < 100)
      .sort((a, b) => b.box[2] * b.box[3] - a.box[2] * a.box[3]);
    const boxes = bounded.map(({ pass, box }) =>
      placed(make("div.scissor", make("span", pass.name), picks("pass", pass.id, pass.name)), "%", box),
    );
    const [width, height] = camera.size ?? [1, 1];
    const picture = make("div.screen", boxes);
    Object.assign(picture.style, {
      aspectRatio: `${width} / ${height}`,
      maxWidth: `${((dump.cameras.length > 1 ? 38 : 75) * width) / height}vh`,
    });
    const offscreen = camera.passes.filter((pass) => pass.status === "offscreen").length;
    const summary = `${width}×${height} · ${bounded.length} scissored · ${offscreen} offscreen · ${drawn.length - bounded.length} whole`;
    return make("section.camera", [make("h3", [camera.name, make("span.note", ` ${summary}`)]), picture]);
  });
  return screens.length ? screens : [make("p.empty", "This frame has no cameras.")];
}

/**
 * Rows with a bar each, the longest first.
 * @param {{ label: Child, value: number, figures: string[], attributes?: Record<string, string>, classes: string }[]} rows
 */
function bars(rows) {
  const most = largest(rows.map((row) => row.value)) || 1;
  return make(
    "div.bars",
    rows
      .sort((a, b) => b.value - a.value)
      .map(({ label, value, figures, attributes, classes }) => {
        const bar = make(`i.${classes}`);
        bar.style.width = `${(100 * value) / most}%`;
        const cells = [make("span", label), make("span", bar), ...figures.map((figure) => make("span.figure", figure))];
        return make("div.bar", cells, attributes);
      }),
  );
}

/** @param {Shown} shown */
function costView(shown) {
  const gpu = shown.passes.filter(ran).map((pass) => ({
    label: pass.name,
    value: (isTimed ? pass.gpuMs : pass.shaded) ?? 0,
    figures: [
      pass.gpuMs === null ? "" : timeText(pass.gpuMs),
      pass.shaded === null ? "" : `${countText(pass.shaded)} px`,
    ],
    attributes: picks("pass", pass.id, pass.name),
    classes: looks(pass),
  }));
  const features = [...Map.groupBy(shown.passes, (pass) => pass.feature ?? "host")].map(([label, own]) => {
    const value = sum(own.map((pass) => pass.gpuMs ?? 0));
    return { label, value, figures: [timeText(value), `${countText(own.filter(ran).length)} ran`], classes: "native" };
  });
  const spent = dump.cpu && [
    ...dump.cpu.hooks.map(({ feature, ms }) => ({ label: `hooks of ${feature}`, ms })),
    { label: "compile", ms: dump.cpu.compileMs },
    { label: "record", ms: dump.cpu.recordMs },
  ];
  return [
    spent && make("h3", "CPU time"),
    spent && bars(spent.map(({ label, ms }) => ({ label, value: ms, figures: [timeText(ms), ""], classes: "native" }))),
    isTimed && make("h3", "GPU time by feature"),
    isTimed && bars(features),
    make("h3", isTimed ? "GPU time by pass" : ["Shaded pixels", make("span.note", " This dump has no GPU times.")]),
    bars(gpu),
  ];
}

function diagnosticsView() {
  const messages = dump.diagnostics.map((message) =>
    make("section.message", [
      make(`b.badge.${message.severity}`, message.code),
      make("span.note", placeText(message)),
      make("pre", message.message),
    ]),
  );
  return messages.length ? messages : [make("p.empty", "No errors or warnings.")];
}
