// Where on the screen the work is, and what it drew.

/** Beyond this many, the smallest rectangles are left out, unless one is selected. */
const MOST_SCISSORS = 1000;
/** Only this many of the largest have their names on them. */
const MOST_NAMED = 12;

/** The parts of their targets that a camera's passes, copies and clears cover, in percent. @param {Section} camera */
function regionsOf(camera) {
  /** @type {(item: string, region: ?number[] | undefined, size: number[] | undefined) => { item: string, box: number[] }[]} */
  const part = (item, region, size) =>
    region && size ? [{ item, box: region.map((pixels, index) => (100 * pixels) / size[index % 2]) }] : [];
  return camera.passes.flatMap((pass) => [
    ...(transfersFor.get(pass) ?? []).flatMap(({ index, step, resource }) =>
      part(`step:${index}`, step.region, resource.extent.image?.size),
    ),
    ...part(passItem(pass), pass.scissor, dump.renderPasses[pass.renderPass ?? -1]?.size),
  ]);
}

/** Every camera, so that they can be compared. @returns {Drawn} */
function screensView() {
  const screens = dump.cameras.map((camera) => {
    const regions = regionsOf(camera);
    // Small ones go on top, where they can be clicked.
    const partial = regions
      .filter(({ box }) => box[2] < 100 || box[3] < 100)
      .sort((a, b) => b.box[2] * b.box[3] - a.box[2] * a.box[3]);
    const boxes = partial
      .filter(({ item }, index) => index < MOST_SCISSORS || item === state.item)
      .map(({ item, box }, index) =>
        placed(
          make(`div.scissor.${looks(item)}`, index < MOST_NAMED && make("span", nameOf(item)), picks(item)),
          "%",
          box,
        ),
      );
    const drawn = camera.passes.findLast((pass) => picturesOf.has(pass.id));
    const backdrop = drawn && pictureOf((picturesOf.get(drawn.id) ?? [])[0]).firstChild;
    const [width, height] = camera.size ?? [1, 1];
    const picture = make("div.screen", [backdrop, ...boxes]);
    Object.assign(picture.style, {
      aspectRatio: `${width} / ${height}`,
      maxWidth: `${((dump.cameras.length > 1 ? 38 : 75) * width) / height}vh`,
    });
    const offscreen = camera.passes.filter((pass) => pass.status === "offscreen").length;
    const summary = [
      `${width}×${height}`,
      `${countText(partial.length)} partial${partial.length > MOST_SCISSORS ? `, the largest ${countText(MOST_SCISSORS)} drawn` : ""}`,
      `${countText(offscreen)} offscreen`,
      `${countText(regions.length - partial.length)} whole`,
    ];
    return make("section.camera", [make("h3", [camera.name, note(summary.join(" · "))]), picture]);
  });
  return { children: screens.length ? screens : [make("p.empty", "This frame has no cameras.")] };
}

/** Each pass's output in order. A long run shows what its last pass left. @param {Shown} shown @returns {Drawn} */
function picturesView(shown) {
  const pictured = shown.passes.filter((pass) => picturesOf.has(pass.id));
  const tiles = chunks(pictured, (pass) => runOf[pass.id]).flatMap((run) =>
    run.length < SHORTEST_FOLD
      ? run.map((pass) => ({ item: passItem(pass), pass }))
      : [{ item: runItem(run[0]), pass: run[run.length - 1] }],
  );
  const entries = tiles.flatMap(({ item, pass }) =>
    (picturesOf.get(pass.id) ?? []).map((picture) => ({ item, picture })),
  );
  const gallery = openList(
    entries,
    ({ item, picture }) => make("section.tile", [make("h4", nameOf(item)), pictureOf(picture)], picks(item)),
    "ul.gallery",
    400,
  );
  return { children: [entries.length ? gallery : make("p.empty", "No pass of this camera has a picture.")] };
}
