// Each heap's offsets against time. It shows the whole frame, because cameras reuse each other's memory.

/** In pixels. A narrower step could not be seen or clicked. */
const NARROWEST_STEP = 1.5;

/** The bytes that are live over time, and under them the passes that ran. @param {number} across A step's width. */
function memoryHead(across) {
  const area = make("div.live");
  const level = (/** @type {number} */ step) => `${100 - (100 * liveBytes[step]) / liveBytes[peakStep]}%`;
  const curve = sheet(
    area,
    ({ left, right }) => {
      const stretches = chunks(cellsIn(left, right, across, liveBytes.length), (step) => liveBytes[step]);
      return stretches.map((steps) => {
        const step = steps.includes(peakStep) ? peakStep : (steps.find((each) => passesAt.has(each)) ?? steps[0]);
        const bar = make("i");
        bar.style.top = level(step);
        const classes = liveBytes[step] === liveBytes[peakStep] ? "div.level.peak" : "div.level";
        const stretch = make(classes, bar, picks(`moment:${step}`, `${bytesText(liveBytes[step])} live`));
        return placed(stretch, "px", [steps[0] * across, 0, steps.length * across, 44]);
      });
    },
    (item) => (item.startsWith("moment") ? [parse(item)[1] * across, NaN] : undefined),
  );

  const work = [...dump.steps.keys()].filter((step) => passesAt.has(step) || transfers.has(step));
  const spans = work.map((step, index) => {
    const held = passesAt.get(step) ?? [];
    const isRun = held.length > 1 && runOf[held[0].id] === runOf[held[1].id];
    const item = held.length === 0 ? `step:${step}` : isRun ? runItem(held[0]) : passItem(held[0]);
    return { item, from: ((work[index - 1] ?? -1) + 1) * across, to: (step + 1) * across };
  });
  const strip = sheet(
    make("div.timeline"),
    ({ left, right }) =>
      spans
        .filter(({ from, to }) => from < right && to > left)
        .map(({ item, from, to }) => {
          const title = `${nameOf(item)} (${ownerOf(item)?.name})`;
          const block = make(`div.moment.${looks(item)}`, make("span", nameOf(item)), picks(item, title));
          return placed(block, "px", [from, 0, to - from, 70]);
        }),
    (item) => spans.flatMap((span) => (span.item === item ? [[span.from, NaN]] : []))[0],
  );
  return [make("div.axis", [make("span", "live")]), curve, make("div.axis", "time →"), strip];
}

/** @param {number} index @param {Shown} shown @param {number} across @param {number} height */
function heapMap(index, shown, across, height) {
  const down = height / dump.heaps[index].bytes;
  const boxOf = (/** @type {Resource} */ { steps, offset, bytes }) => {
    const [first, last] = steps ?? [];
    return [first * across, (offset ?? 0) * down, (last + 1 - first) * across, bytes * down];
  };
  /** @param {Resource} resource */
  function block(resource) {
    const [owner, name, size] = [sectionOf.get(resource), resourceName(resource), bytesText(resource.bytes)];
    const classes = owner === shown.section || owner === dump.once ? resource.origin : "elsewhere";
    const title = `${name} (${owner?.name}): ${size}`;
    const element = make(
      `div.block.${classes}`,
      make("span", [name.replace(/^@scene\./, "@"), note(size)]),
      picks(`resource:${resource.id}`, title),
    );
    return placed(element, "px", boxOf(resource));
  }
  const held = placedResources.filter((resource) => resource.heap === index);
  /** @param {Sight} sight */
  function draw({ left, top, right, bottom }) {
    const inSight = held.filter((resource) => {
      const [x, y, width, height] = boxOf(resource);
      return x < right && x + width > left && y < bottom && y + height > top;
    });
    return [...inSight.map(block), placed(make("div.peak-line"), "px", [(peakStep + 0.5) * across, 0, 1, height])];
  }
  const map = sheet(make("div.heap"), draw, (item) => {
    const found = held.find(({ id }) => item === `resource:${id}`);
    return found && boxOf(found);
  });
  map.style.height = `${height}px`;
  const axis = make("div.axis", [make("span", "0"), make("span", bytesText(dump.heaps[index].bytes))]);
  return [make("h3", link(`heap:${index}`, `Heap ${index}`)), axis, map];
}

/** @param {Shown} shown @param {number} zoom @returns {Drawn} */
function memoryView(shown, zoom) {
  if (placedResources.length === 0) return { children: [make("p.empty", "This frame has no transient memory.")] };
  const { clientWidth, offsetHeight } = byId("view");
  const across = zoom * Math.max(NARROWEST_STEP, (clientWidth - 104) / dump.steps.length);
  const down = Math.max(300, offsetHeight - 240) / sum(dump.heaps.map((heap) => heap.bytes));
  const maps = dump.heaps.flatMap((heap, index) =>
    heapMap(index, shown, across, zoom * Math.max(48, heap.bytes * down)),
  );
  const chart = make("div.memory", [...memoryHead(across), ...maps]);
  chart.style.gridTemplateColumns = `72px ${across * dump.steps.length}px`;
  const live = link(`moment:${peakStep}`, `${counted(liveAt(peakStep).length, "resource")} live`);
  const key = legend([
    ["declared", "declared"],
    ["renamed", "renamed"],
    ["snapshot", "snapshot"],
    ["elsewhere", "another camera's"],
  ]);
  const peak = make("p.headline", [
    `The peak is ${bytesText(liveBytes[peakStep])} `,
    ...whenText(peakStep),
    ", with ",
    live,
  ]);
  return { tools: [peak, key], children: [chart] };
}
