// Passes across, resources down. Only the cells that hold something are elements, so the cost follows the uses.

const CELL = 22;

/** @param {Shown} shown */
function gridView(shown) {
  const rowOf = new Map(shown.resources.map((resource, row) => [resource.id, row]));
  const [width, height] = [shown.passes.length * CELL, shown.resources.length * CELL];
  const [heads, body] = [make("div.grid-passes"), make("div.grid-body")];
  Object.assign(body.style, { width: `${width}px`, height: `${height}px` });

  /** The first and last column of each render pass, and of each resource. @type {Map<number, number[]>[]} */
  const [merges, lives] = [new Map(), new Map()];
  /** @type {(spans: Map<number, number[]>, key: number, column: number) => void} */
  const stretch = (spans, key, column) => void spans.set(key, [spans.get(key)?.[0] ?? column, column]);
  /** @type {HTMLElement[]} */
  const marks = [];
  shown.passes.forEach((pass, column) => {
    const pick = picks("pass", pass.id, pass.name);
    heads.append(make(`div.grid-pass.${looks(pass)}`, pass.name, pick));
    body.append(placed(make("div.column", null, pick), "px", [column * CELL, 0, CELL, height]));
    if (pass.renderPass !== null) stretch(merges, pass.renderPass, column);

    for (const [id, uses] of Map.groupBy(pass.uses, (use) => use.resource)) {
      const [reads, writes] = [uses.some((use) => !isWrite(use)), uses.some(isWrite)];
      const title = `${pass.name}: ${uses.map((use) => use.usage).join(", ")} ${resources[id].name}`;
      const classes = `${writes ? "write" : "read"}.${ran(pass) ? "" : "skipped"}`;
      const cell = make(`div.cell.${classes}`, (reads ? "R" : "") + (writes ? "W" : ""), { ...pick, title });
      marks.push(placed(cell, "px", [column * CELL + 3, (rowOf.get(id) ?? 0) * CELL + 3, CELL - 6, CELL - 6]));
      if (ran(pass)) stretch(lives, id, column);
    }
    for (const { resource, why } of (preparations.get(pass.id) ?? []).flatMap((step) => step.barriers ?? [])) {
      const [row, tick] = [rowOf.get(resource), make("div.tick", null, { ...pick, title: `Barrier: ${why}` })];
      if (row !== undefined) marks.push(placed(tick, "px", [column * CELL, row * CELL + 3, 2, CELL - 6]));
    }
  });

  for (const [index, [first, last]] of merges) {
    const merge = make("div.merge", null, picks("renderPass", index, `Render pass ${index}`));
    heads.append(placed(merge, "px", [first * CELL + 2, 134, (last - first + 1) * CELL - 4, 10]));
  }
  const names = shown.resources.map((resource, row) => {
    const pick = picks("resource", resource.id, resourceName(resource));
    const span = resource.imported ? [0, shown.passes.length - 1] : lives.get(resource.id);
    if (span) {
      const life = make(resource.imported ? "div.life.imported" : "div.life", null, pick);
      body.append(
        placed(life, "px", [span[0] * CELL + 1, row * CELL + 7, (span[1] - span[0] + 1) * CELL - 2, CELL - 14]),
      );
    }
    return make(span ? "div.grid-resource" : "div.grid-resource.skipped", resourceName(resource), pick);
  });
  marks.forEach((mark) => body.append(mark));

  const key = legend([
    ["read", "read"],
    ["write", "write"],
    ["life", "lifetime"],
    ["life.imported", "imported"],
    ["tick", "barrier"],
    ["merge", "render pass"],
  ]);
  return [make("div.grid", [make("div.grid-corner", key), heads, make("div.grid-resources", names), body])];
}
