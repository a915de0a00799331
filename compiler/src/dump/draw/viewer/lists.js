// Lists that stay short until they are opened, since a target can have thousands of decals.

/** A list starts with this many entries. */
const FIRST_LISTED = 40;
/** A shorter run is not worth folding. */
const SHORTEST_FOLD = 8;

/**
 * The first few entries, and a button that shows more.
 * @template T
 * @param {T[]} entries
 * @param {(entry: T) => Child | Child[]} describe
 */
function openList(entries, describe, tag = "ul", first = FIRST_LISTED) {
  const list = make(tag);
  let shown = 0;
  /** @param {number} count */
  function extend(count) {
    const rows = entries.slice(shown, (shown += count)).map((entry) => make("li", describe(entry)));
    list.append(...rows);
    if (shown >= entries.length) return rows[0];
    const more = button("button.link.more", `and ${countText(entries.length - shown)} more`, () => {
      more.parentElement?.remove();
      extend(1000).querySelector("button")?.focus({ preventScroll: true });
    });
    list.append(make("li", more));
    return rows[0];
  }
  extend(first);
  return list;
}

/**
 * A heading and its list, or nothing if the list is empty.
 * @template T
 * @param {string} heading
 * @param {T[]} entries
 * @param {(entry: T) => Child | Child[]} describe
 */
const listing = (heading, entries, describe) =>
  entries.length > 0 && make("section", [make("h3", heading), openList(entries, describe)]);

/**
 * Passes, with each long run as one entry that opens.
 * @param {Pass[]} members
 * @param {(pass: Pass) => Child} [remark]
 */
function passList(members, remark = () => null, tag = "ul") {
  const describe = (/** @type {Pass} */ pass) => [passLink(pass), remark(pass)];
  const runs = chunks(members, (pass) => runOf[pass.id]);
  return openList(
    runs.flatMap((run) => (run.length < SHORTEST_FOLD ? run.map((pass) => [pass]) : [run])),
    (run) => {
      if (run.length === 1) return describe(run[0]);
      const name = `${run[0].name} ×${countText(run.length)}`;
      const fold = make("details.fold", make("summary", [name, remark(run[0])]));
      fold.addEventListener("click", () => fold.append(openList(run, describe, tag)), { once: true });
      return fold;
    },
    tag,
  );
}

/** @param {string} heading @param {Pass[]} members @param {(pass: Pass) => Child} [remark] */
const passListing = (heading, members, remark) =>
  members.length > 0 && make("section", [make("h3", heading), passList(members, remark)]);

/** The runs that the list and the grid show pass by pass. @type {Set<string>} */
const openRuns = new Set();

/** A pass's copies and clears, and then the pass. @param {Pass} pass */
const withTransfers = (pass) => [...(transfersFor.get(pass) ?? []).map(({ index }) => `step:${index}`), passItem(pass)];

/** The items of a camera's frame in order, with a long run as one, which its members follow if it is open. @param {Shown} shown */
function timeline(shown) {
  const items = chunks(shown.passes, (pass) => runOf[pass.id]).flatMap((run) => {
    if (run.length < SHORTEST_FOLD) return run.flatMap(withTransfers);
    return [runItem(run[0]), ...(openRuns.has(runItem(run[0])) ? run.flatMap(withTransfers) : [])];
  });
  const last = (transfersFor.get(undefined) ?? []).map(({ index }) => `step:${index}`);
  return [...items, ...last.filter((item) => ownerOf(item) === shown.section || ownerOf(item) === dump.once)];
}
