// What the page opens on: errors, then the changes that would save most, then warnings.

/** @typedef {{ item: string, title: string, pass?: Pass, cause: string, remedy: string, amount: number }} Saving */

const MOST_SAVINGS = 3;
const MOST_COSTLY = 3;

/** Adds up what one edit would save in all passes and cameras, and puts the largest first. @param {Saving[]} savings */
function ranked(savings) {
  const edits = Map.groupBy(savings, ({ title, pass, cause }) =>
    JSON.stringify([title, pass?.file, pass?.line, cause]),
  );
  const total = (/** @type {Saving[]} */ all) => sum(all.map(({ amount }) => amount));
  return [...edits.values()]
    .map((all) => ({ ...all[0], amount: total(all), times: all.length }))
    .filter(({ amount }) => amount > 0)
    .sort((a, b) => b.amount - a.amount);
}

/** What fusing a pass would save, if the dump says how: a remedy follows the cause after a semicolon. @param {Pass} pass @returns {Saving[]} */
function fusionSaving(pass) {
  const [, cause, remedy] = pass.unfused?.match(/^(.*); (.*)$/s) ?? [];
  const inputs = pass.uses.filter(
    (use) => !isWrite(use) && use.sees.length && String(passes[largest(use.sees)].scissor) === String(pass.scissor),
  );
  if (!remedy || !inputs.length) return [];
  const [input] = inputs.toSorted((a, b) => largest(b.sees) - largest(a.sees));
  const before = passes[largest(input.sees)];
  const blamed = cause.startsWith(`\`${before.name}\``) ? before : pass;
  // The image between the two would be neither stored nor loaded.
  const amount = 2 * Math.min(resources[input.resource].bytes, pass.traffic?.loaded ?? 0);
  const title = `Fuse ${before.name} and ${pass.name}`;
  return blamed.feature === null ? [] : [{ item: passItem(pass), title, pass: blamed, cause, remedy, amount }];
}

/** Traffic that the compiler could not avoid, and an author can. */
function avoidableTraffic() {
  const extra = [...transfers.values()].filter(remedyOf).map((transfer) => ({
    item: `step:${transfer.index}`,
    title: `Avoid the ${nameOf(`step:${transfer.index}`)}${transfer.pass ? ` for ${transfer.pass.name}` : ""}`,
    pass: transfer.pass,
    cause: transfer.step.why ?? "",
    remedy: remedyOf(transfer),
    amount: transfer.bytes,
  }));
  return ranked([...extra, ...passes.flatMap(fusionSaving)]);
}

/** Why a pass costs what it does, and what would make it cheaper. @param {Pass} pass */
function costAdvice(pass) {
  const scratch = Object.entries(pass.statistics ?? {}).find(([name, size]) => size > 0 && /scratch/i.test(name));
  if (scratch) {
    const remedy = "hold no array in each invocation: index the uniform or a buffer in place";
    return { cause: `the driver gives its shader scratch memory (${scratch.join(": ")})`, remedy };
  }
  const size = pass.renderPass === null ? [] : dump.renderPasses[pass.renderPass].size;
  if (pass.kind === "fragment" && String(pass.scissor?.slice(2)) === String(size)) {
    const remedy = "if it changes only a part, give it `bounds`; if its result is smooth, draw it at a lower `scale`";
    return { cause: "it shades every pixel of its target", remedy };
  }
  /** @type {Record<string, string[]>} */
  const byKind = {
    fragment: ["it shades every pixel of its scissor", "tighten its `bounds`, or leave the shader earlier"],
    compute: [
      "it runs for its whole dispatch",
      "dispatch over a target of a lower `scale`, or only for some `cameras`",
    ],
    geometry: ["it draws every mesh that a camera sees", "`select` fewer entities, or draw only for some `cameras`"],
  };
  const [cause, remedy] = Object.hasOwn(byKind, pass.kind) ? byKind[pass.kind] : ["", ""];
  return { cause, remedy };
}

/** The features' passes, by time or else by pixels. */
const costliestPasses = () =>
  ranked(
    passes
      .filter((pass) => ran(pass) && pass.feature !== null)
      .map((pass) => ({
        item: runOf[pass.id].length > 1 ? runItem(pass) : passItem(pass),
        title: `${pass.name} of ${pass.feature}`,
        pass,
        amount: (isTimed ? pass.gpuMs : pass.shaded) ?? 0,
        ...costAdvice(pass),
      })),
  );

/** @param {Saving & { times: number }} saving @param {string} figure */
const savingCard = ({ item, title, pass, cause, remedy, times }, figure) =>
  make("section.card.saving", [
    make("h4", [link(item, title), times > 1 && note(`${countText(times)} times a frame`), make("b", figure)]),
    facts([
      ["Cause", cause && reason(cause, "span")],
      ["Line", pass && placeOf(pass)],
      ["Remedy", remedy && reason(remedy, "span")],
    ]),
  ]);

/** @param {number} index */
function messageCard(index) {
  const [message, victims] = [dump.diagnostics[index], victimsOf.get(index) ?? []];
  const failed = passList(victims, (pass) => cameraNote(passItem(pass)), "ul.inline");
  return make(
    `section.card.message.${message.severity}`,
    [
      make(`b.badge.${message.severity}`, message.code),
      placeOf(message),
      make("pre", message.message),
      victims.length > 0 && make("div.note", ["Failed: ", failed]),
    ],
    picks(`message:${index}`, ""),
  );
}

/** @returns {Drawn} */
function summaryView() {
  /** @type {<T>(heading: string, entries: T[], card: (entry: T) => Child, first?: number) => Child[]} */
  const cards = (heading, entries, card, first) =>
    entries.length ? [make("h3", heading), openList(entries, card, "ul.cards", first)] : [];
  const warnings = [...dump.diagnostics.keys()].filter((index) => !victimsOf.has(index));
  const whole = sum(passes.map((pass) => (isTimed ? pass.gpuMs : pass.shaded) ?? 0));
  const trafficFigure = (/** @type {number} */ bytes) =>
    bytesText(bytes) + (dump.traffic ? ` · ${shareText(bytes, moved(dump.traffic))} of traffic` : "");
  const costFigure = (/** @type {number} */ amount) =>
    `${isTimed ? timeText(amount) : `${countText(amount)} px`} · ${shareText(amount, whole)}`;
  const savings = avoidableTraffic();
  return {
    children: [
      ...cards("Errors", errorIndices, messageCard),
      errorIndices.length === 0 && make("p.empty", warnings.length ? "No errors." : "No errors or warnings."),
      ...cards("What would save most", savings, (each) => savingCard(each, trafficFigure(each.amount)), MOST_SAVINGS),
      ...cards(
        "The features' costliest passes",
        costliestPasses(),
        (each) => savingCard(each, costFigure(each.amount)),
        MOST_COSTLY,
      ),
      ...cards("Warnings", warnings, messageCard),
    ],
  };
}
