// Two dumps side by side. The changes are those that `framewright diff` prints.

/** @typedef {{ topic: string, subject: string, fact: string, sides: ?[string, string][] }} Change Each side has a value and an item. */

const SIDES = ["before", "after"];

/** The address of one of the two dumps. @param {string} which @param {string} place */
const sideAddress = (which, place) => `?${which}#${place}`;

/** The figures of the header, for any dump. @param {Dump} of @returns {[string, number, (value: number) => string][]} */
function totalsOf(of) {
  const all = [of.once, ...of.cameras].flatMap((section) => section.passes);
  return [
    ["passes ran", all.filter(ran).length, countText],
    ["render passes", of.renderPasses.length, countText],
    ["barriers", sum(of.steps.map((step) => step.barriers?.length ?? 0)), countText],
    ["copies", of.steps.filter((step) => step.kind === "copy").length, countText],
    [of.estimated ? "transient, estimated" : "transient", of.transientBytes, bytesText],
    ["of traffic", of.traffic ? moved(of.traffic) : NaN, bytesText],
    ["on the GPU", all.some((pass) => pass.gpuMs !== null) ? sum(all.map((pass) => pass.gpuMs ?? 0)) : NaN, timeText],
  ];
}

/** @param {Change} change */
function changeRow({ subject, fact, sides }) {
  const cells = SIDES.map((which, index) => {
    const [value, item] = sides?.[index] ?? [];
    if (value === undefined) return make("span.note", "—");
    const text = prose(value || "present");
    const content = !item
      ? text
      : which === side
        ? make("button.link", text, picks(item))
        : make("a.link", text, { href: sideAddress(which, `compare/0/${item}`) });
    return make(`span.${which}`, content);
  });
  return make("div.change", [make("span", [...prose(subject), fact && note(fact)]), ...cells]);
}

/** @returns {Drawn} */
function compareView() {
  /** @type {Dump[]} */
  const both = SIDES.map((which) => (which === side ? dump : embedded(which)));
  const [before, after] = both.map(totalsOf);
  const totals = after.flatMap(([label, now, text], index) => {
    const was = before[index][1];
    const change = now - was ? note(`${now > was ? "+" : "−"}${text(Math.abs(now - was))}`) : null;
    const cells = [was, now].map((value, later) =>
      make("span", [isNaN(value) ? "—" : text(value), later ? change : null]),
    );
    return isNaN(was) && isNaN(now) ? [] : [make("div.change", [make("span", label), ...cells])];
  });
  const pictures = both.map(({ cameras, pictures = [] }) => {
    const own = new Set(cameras[state.camera]?.passes.map((pass) => pass.id));
    const last = pictures.findLast((picture) => own.has(picture.pass));
    return make("span", last && pictureOf(last));
  });
  /** @type {Change[]} */
  const changes = embedded("changes");
  const topics = [...Map.groupBy(changes, ({ topic }) => topic)].flatMap(([topic, rows]) => [
    make("h3", [topic, note(countText(rows.length))]),
    openList(rows, changeRow, "ul.changes", 100),
  ]);
  return {
    children: [
      make("div.change.heads", [make("span"), make("b", "Before"), make("b", "After")]),
      ...totals,
      both.some((each) => each.pictures) && make("div.change", [make("span", "last picture"), ...pictures]),
      ...(changes.length ? topics : [make("p.empty", "The two frames are the same.")]),
    ],
  };
}
