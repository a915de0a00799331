// What the whole frame costs. Every camera is in it, and a pass that runs once a frame counts once.

/**
 * @typedef {{ item: string, feature: string, camera: string, values: number[] }} Expense It has a value for each measure.
 * @typedef {{ label: Child | Child[], item?: string, values: number[] }} Bar
 */

/** @type {{ name: string, text: (value: number) => string }[]} */
const MEASURES = [
  { name: "GPU time", text: timeText },
  { name: "Shaded pixels", text: (count) => `${countText(count)} px` },
  { name: "Traffic", text: bytesText },
];
let measure = isTimed ? 0 : 1;

/** @param {{ values: number[] }[]} parts */
const added = (parts) => MEASURES.map((_, index) => sum(parts.map(({ values }) => values[index])));

/** @returns {Expense[]} */
function expenses() {
  /** @type {(item: string, pass: Pass | undefined, values: number[]) => Expense} */
  const expense = (item, pass, values) => ({
    item,
    feature: pass?.feature ?? "host",
    camera: ownerOf(item) === dump.once ? "once a frame" : (ownerOf(item)?.name ?? ""),
    values,
  });
  const own = (/** @type {Pass} */ pass) =>
    expense(passItem(pass), pass, [pass.gpuMs ?? 0, pass.shaded ?? 0, moved(pass.traffic)]);
  const runs = chunks(passes.filter(ran), (pass) => runOf[pass.id]).flatMap((run) =>
    run.length < SHORTEST_FOLD ? run.map(own) : [expense(runItem(run[0]), run[0], added(run.map(own)))],
  );
  const extra = [...transfers.values()].map(({ index, pass, bytes }) => expense(`step:${index}`, pass, [0, 0, bytes]));
  return [...runs, ...extra];
}

/**
 * Rows with a bar each, the longest first.
 * @param {Bar[]} rows
 * @param {number[]} columns The measures that have figures.
 * @param {number} by The one that the bars show.
 */
function bars(rows, columns, by) {
  rows.sort((a, b) => b.values[by] - a.values[by] || b.values[2] - a.values[2]);
  /** @param {number} index */
  function draw(index) {
    const { label, item, values } = rows[index];
    const bar = make(`i.${item ? looks(item) : "native"}`);
    bar.style.width = `${(100 * values[by]) / (rows[0].values[by] || 1)}%`;
    const figures = columns.map((column) =>
      make(
        column === by ? "span.figure.chosen" : "span.figure",
        values[column] > 0 && MEASURES[column].text(values[column]),
      ),
    );
    return make("div.bar", [make("span.label", label), make("span.length", bar), ...figures], item ? picks(item) : {});
  }
  const items = rows.map(({ item }) => item ?? "none");
  return rowSheet(items, draw, "div.bars");
}

/** @returns {Drawn} */
function costView() {
  const all = expenses();
  const total = added(all);
  const columns = [...MEASURES.keys()].filter((index) => total[index] > 0 || index === measure);
  const choices = columns.map((index) => {
    const choice = button("button.tool", MEASURES[index].name, () => ((measure = index), drawView()));
    choice.setAttribute("aria-pressed", String(index === measure));
    return choice;
  });
  /** @type {(heading: string, rows: Bar[]) => Child[]} */
  const chart = (heading, rows) => [
    make("h3", `${MEASURES[measure].name} by ${heading}`),
    bars(rows, columns, measure),
  ];
  const grouped = (/** @type {"camera" | "feature"} */ key) =>
    [...Map.groupBy(all, (each) => each[key])].map(([label, parts]) => ({ label, values: added(parts) }));
  const rows = all.map(({ item, values }) => ({ label: [nameOf(item), cameraNote(item)], item, values }));
  const spent = dump.cpu && [
    ...dump.cpu.hooks.map(({ feature, ms }) => ({ label: `hooks of ${feature}`, values: [ms] })),
    { label: "compile", values: [dump.cpu.compileMs] },
    { label: "record", values: [dump.cpu.recordMs] },
  ];
  const headline = `The whole frame, all cameras: ${MEASURES[measure].text(total[measure])}`;
  return {
    tools: [
      make("p.headline", [headline, !isTimed && note("This dump has no GPU times.")]),
      make("span.choices", choices),
    ],
    children: [
      ...chart("camera", grouped("camera")),
      ...chart("feature", grouped("feature")),
      ...(spent ? [make("h3", "CPU time"), bars(spent, [0], 0)] : []),
      ...chart("pass, copy and clear", rows),
    ],
  };
}
