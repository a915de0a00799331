// Passes, copies and clears across, and resources down.

const CELL = 22;

/** The passes that a column stands for. An open run's own column stands for none. @param {string} item */
function passesOfColumn(item) {
  const [type, id] = parse(item);
  return type === "pass" ? [passes[id]] : type === "run" && !openRuns.has(item) ? runOf[id] : [];
}

/** What a column does to each resource. @param {string} item @returns {{ id: number, letters: string, classes: string }[]} */
function cellsOfColumn(item) {
  const step = item.startsWith("step") && transfers.get(parse(item)[1])?.step;
  if (step) {
    const used = step.resources ?? [];
    return used.map((id, index) => ({ id, letters: index + 1 < used.length ? "R" : "W", classes: "transfer" }));
  }
  const members = passesOfColumn(item);
  const byResource = Map.groupBy(
    members.flatMap((pass) => pass.uses),
    (use) => use.resource,
  );
  return [...byResource].map(([id, uses]) => {
    const [reads, writes] = [uses.some((use) => !isWrite(use)), uses.some(isWrite)];
    const classes = `${writes ? "write" : "read"}.${members.some(ran) ? "" : "skipped"}`;
    return { id, letters: (reads ? "R" : "") + (writes ? "W" : ""), classes };
  });
}

/** @param {Shown} shown @returns {Drawn} */
function gridView(shown) {
  const columns = timeline(shown);
  const cells = columns.map(cellsOfColumn);
  const rowOf = new Map(shown.resources.map((resource, row) => [resource.id, row]));
  const [width, height] = [columns.length * CELL, shown.resources.length * CELL];

  /** The first and last column of each render pass, fused run and resource. @type {Map<number, number[]>[]} */
  const [merges, fusions, lives] = [new Map(), new Map(), new Map()];
  /** @type {(spans: Map<number, number[]>, key: number, column: number) => void} */
  const stretch = (spans, key, column) => void spans.set(key, [spans.get(key)?.[0] ?? column, column]);
  columns.forEach((item, column) => {
    for (const { id, classes } of cells[column]) if (!classes.endsWith("skipped")) stretch(lives, id, column);
    for (const pass of passesOfColumn(item)) {
      if (pass.renderPass !== null) stretch(merges, pass.renderPass, column);
      if (fusedInto.has(pass.fused ?? pass.id)) stretch(fusions, pass.fused ?? pass.id, column);
    }
  });

  /** @param {Sight} sight */
  function drawHeads({ left, right }) {
    /** @type {(spans: Map<number, number[]>, top: number, bar: (key: number) => HTMLElement) => HTMLElement[]} */
    const bars = (spans, top, bar) =>
      [...spans]
        .filter(([, [first, last]]) => first * CELL < right && last * CELL > left)
        .map(([key, [first, last]]) =>
          placed(bar(key), "px", [first * CELL + 2, top, (last - first + 1) * CELL - 4, 7]),
        );
    const heads = cellsIn(left, right, CELL, columns.length).map((column) => {
      const head = make(`div.grid-pass.${looks(columns[column])}`, nameOf(columns[column]), picks(columns[column]));
      return placed(head, "px", [column * CELL, 0, CELL, 148]);
    });
    return [
      ...heads,
      ...bars(merges, 151, (index) => make("div.merge", null, picks(`renderPass:${index}`))),
      ...bars(fusions, 160, (id) => make("div.fusion", null, picks(`pass:${id}`, `fused into ${labels[id]}`))),
    ];
  }

  /** @param {Sight} sight */
  const drawNames = ({ top, bottom }) =>
    cellsIn(top, bottom, CELL, shown.resources.length).map((row) => {
      const item = `resource:${shown.resources[row].id}`;
      return placed(make(`div.grid-resource.${looks(item)}`, nameOf(item), picks(item)), "px", [
        0,
        row * CELL,
        170,
        CELL,
      ]);
    });

  /** @param {Sight} sight */
  function drawBody({ left, top, right, bottom }) {
    const inSight = cellsIn(left, right, CELL, columns.length);
    const stripes = inSight.map((column) =>
      placed(make("div.column", null, picks(columns[column])), "px", [column * CELL, 0, CELL, height]),
    );
    const lifetimes = cellsIn(top, bottom, CELL, shown.resources.length).map((row) => {
      const { id, imported } = shown.resources[row];
      const span = imported ? [0, columns.length - 1] : lives.get(id);
      const life = make(imported ? "div.life.imported" : "div.life", null, picks(`resource:${id}`));
      const box = span && [span[0] * CELL + 1, row * CELL + 7, (span[1] - span[0] + 1) * CELL - 2, CELL - 14];
      return box && placed(life, "px", box);
    });
    const marks = inSight.flatMap((column) => {
      const item = columns[column];
      /** @type {(id: number, element: () => HTMLElement, inset: number, width: number) => Child} */
      const mark = (id, element, inset, width) => {
        const y = (rowOf.get(id) ?? NaN) * CELL;
        return y >= top && y <= bottom && placed(element(), "px", [column * CELL + inset, y + 3, width, CELL - 6]);
      };
      const uses = cells[column].map(({ id, letters, classes }) => {
        const title = `${nameOf(item)}: ${resourceName(resources[id])}`;
        return mark(id, () => make(`div.cell.${classes}`, letters, picks(item, title)), 3, CELL - 6);
      });
      const barriers = passesOfColumn(item)
        .flatMap((pass) => preparations.get(pass.id) ?? [])
        .flatMap((step) => step.barriers ?? []);
      const ticks = [...Map.groupBy(barriers, (barrier) => barrier.resource)].map(([id, [{ why }]]) =>
        mark(id, () => make("div.tick", null, picks(item, `Barrier: ${why}`)), 0, 2),
      );
      return [...uses, ...ticks];
    });
    return [...stripes, ...lifetimes, ...marks];
  }

  /** @param {string} item */
  function find(item) {
    const [[type, id], column] = [parse(item), columns.indexOf(item)];
    if (type === "resource") return [(lives.get(id)?.[0] ?? NaN) * CELL, (rowOf.get(id) ?? NaN) * CELL];
    if (type === "renderPass") return [(merges.get(id)?.[0] ?? NaN) * CELL, NaN];
    const written = cells[column]?.find(({ letters }) => letters.endsWith("W")) ?? cells[column]?.[0];
    return column < 0 ? undefined : [column * CELL, (rowOf.get(written?.id) ?? NaN) * CELL];
  }

  const body = sheet(make("div.grid-body"), drawBody, find);
  Object.assign(body.style, { width: `${width}px`, height: `${height}px` });
  const key = legend([
    ["read", "read"],
    ["write", "write"],
    ["transfer", "copy or clear"],
    ["life", "lifetime"],
    ["life.imported", "imported"],
    ["tick", "barrier"],
    ["merge", "render pass"],
    ["fusion", "fused run"],
  ]);
  const [heads, names] = [sheet(make("div.grid-passes"), drawHeads), sheet(make("div.grid-resources"), drawNames)];
  return { children: [make("div.grid", [make("div.grid-corner", key), heads, names, body])] };
}
