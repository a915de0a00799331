// A lane for each queue, with the whole frame's segments down them in the order that they are submitted.

/** @returns {Drawn} */
function queuesView() {
  if (dump.segments.length === 0) return { children: [make("p.empty", "This frame has no segments.")] };
  const queues = ["graphics", "compute", "transfer"].filter((queue) =>
    dump.segments.some((segment) => segment.queue === queue),
  );
  const laneOf = (/** @type {number} */ index) => queues.indexOf(dump.segments[index].queue) + 1;
  /** @type {(element: HTMLElement, area: (number | string)[]) => HTMLElement} */
  const at = (element, area) => ((element.style.gridArea = area.join(" / ")), element);

  const lanes = queues.map((queue, index) =>
    at(make("div.lane", make("h3", `${queue} queue`)), [1, index + 1, dump.segments.length + 2]),
  );
  const cards = dump.segments.map(({ waits }, index) => {
    const held = passesIn.get(index) ?? [];
    const awaited = waits.flatMap((other, place) => [place ? " and " : " waits for ", link(`segment:${other}`)]);
    const children = [
      make("b", `Segment ${index}`),
      waits.length > 0 && make("span.waits", awaited),
      held.length ? passList(held, undefined, "ul.members") : make("div.note", "no passes"),
    ];
    return at(make("section.segment", children, picks(`segment:${index}`)), [index + 2, laneOf(index)]);
  });
  // An arrow leaves the side of the awaited segment, and runs down the edge of the lane of the one that waits.
  const arrows = dump.segments.flatMap(({ waits }, index) =>
    waits.map((other) => {
      const [from, to] = [laneOf(other), laneOf(index)];
      const arrow = make(from < to ? "div.wait.rightwards" : "div.wait.leftwards", null, {
        title: `Segment ${index} waits for segment ${other}`,
      });
      // It also crosses any lane in between.
      const crossed = Math.abs(to - from) - 1;
      arrow.style[from < to ? "marginLeft" : "marginRight"] = `calc(-22px - ${crossed} * (100% + 8px))`;
      return at(arrow, [other + 2, to, index + 2]);
    }),
  );
  return { children: [make("div.queues", [...lanes, ...arrows, ...cards])] };
}
