// Queues across, and the whole frame's segments down, in the order that they are submitted.

function queuesView() {
  if (dump.segments.length === 0) return [make("p.empty", "This frame has no segments.")];
  const queues = ["graphics", "compute", "transfer"].filter((queue) =>
    dump.segments.some((segment) => segment.queue === queue),
  );
  const cards = dump.segments.map(({ queue, waits }, index) => {
    const held = passesIn.get(index) ?? [];
    const awaited = waits.flatMap((other, place) => [place ? " and " : " waits for ", segmentLink(other)]);
    const card = make(
      "section.segment",
      [
        make("b", `Segment ${index}`),
        waits.length > 0 && make("span.waits", awaited),
        make("div.members", [
          ...held.slice(0, MOST_LISTED).map(passLink),
          held.length > MOST_LISTED && make("span.note", `and ${countText(held.length - MOST_LISTED)} more`),
          held.length === 0 && make("span.note", "no passes"),
        ]),
      ],
      picks("segment", index, `Segment ${index}`),
    );
    card.style.gridArea = `${index + 2} / ${queues.indexOf(queue) + 1}`;
    return card;
  });
  return [make("div.queues", [...queues.map((queue) => make("h3", `${queue} queue`)), ...cards])];
}
