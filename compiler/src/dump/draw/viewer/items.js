// What can be selected. An item is a type and a number, such as `pass:3`. It is also what the address holds.

/** @param {string} item @returns {[string, number]} */
const parse = (item) => [item.split(":")[0], Number(item.split(":")[1])];

/** @param {Pass} pass */
const passItem = (pass) => `pass:${pass.id}`;

/** @param {Pass} pass */
const runItem = (pass) => `run:${runOf[pass.id][0].id}`;

/** The pass that an item is, or starts with, or serves. @param {string} item @returns {Pass | undefined} */
function passOf(item) {
  const [type, id] = parse(item);
  return type === "step" ? transfers.get(id)?.pass : type === "pass" || type === "run" ? passes[id] : undefined;
}

/** The camera that an item belongs to, or `once`. @param {string} item */
function ownerOf(item) {
  const [type, id] = parse(item);
  const owned = type === "resource" ? resources[id] : type === "step" ? transfers.get(id)?.resource : passOf(item);
  return owned && sectionOf.get(owned);
}

/** The same thing as another camera has it. What is not per camera stays as it is. @param {string} item @param {Section} section */
function twinOf(item, section) {
  const [[type, id], owner, pass] = [parse(item), ownerOf(item), passOf(item)];
  if (!owner || owner === dump.once) return item;
  if (type === "resource") {
    const namesakes = (/** @type {Section} */ { resources: all }) =>
      all.filter((other) => resourceName(other) === resourceName(resources[id]));
    const twin = namesakes(section)[namesakes(owner).indexOf(resources[id])];
    return twin ? `resource:${twin.id}` : "";
  }
  const twin = pass && twinsOf.get(pass.declared)?.find((other) => sectionOf.get(other) === section);
  if (!twin) return "";
  const alike = transfersFor.get(twin)?.find((other) => nameOf(`step:${other.index}`) === nameOf(item));
  return type === "run" ? runItem(twin) : alike ? `step:${alike.index}` : passItem(twin);
}

/** What an item is called, or nothing if the dump has no such thing. @param {string} item @returns {string | undefined} */
function nameOf(item) {
  const [type, id] = parse(item);
  const transfer = transfers.get(id);
  switch (type) {
    case "pass":
      return labels[id];
    case "run":
      return passes[id] && `${passes[id].name} ×${countText(runOf[id].length)}`;
    case "step":
      return transfer && `${transfer.step.kind} of ${transfer.resource.name}`;
    case "resource":
      return resources[id] && resourceName(resources[id]);
    case "renderPass":
      return dump.renderPasses[id] && `render pass ${id}`;
    case "heap":
      return dump.heaps[id] && `heap ${id}`;
    case "segment":
      return dump.segments[id] && `segment ${id}`;
    case "moment":
      return dump.steps[id] && `memory at step ${id}`;
    case "message":
      return dump.diagnostics[id]?.code;
  }
  return undefined;
}

/** The classes that colour an item. @param {string} item */
function looks(item) {
  const [type, id] = parse(item);
  if (type === "step") return "transfer";
  if (type === "resource") return resources[id].steps ? "resource" : "resource.skipped";
  if (type !== "pass" && type !== "run") return "";
  const members = type === "run" ? runOf[id] : [passes[id]];
  if (members.some((pass) => pass.status === "failed")) return "failed";
  const kind = ["fragment", "geometry", "compute"].includes(members[0].kind) ? members[0].kind : "native";
  return members.some(ran) ? kind : `${kind}.skipped`;
}

/** The attributes that make an element select an item when it is clicked. @param {string} item */
const picks = (item, title = nameOf(item) ?? "") => ({ "data-item": item, title });

/** @param {string} item */
const link = (item, text = nameOf(item)) => make(`button.link.${looks(item)}`, text, picks(item));

/** @param {Pass} pass */
const passLink = (pass) => link(passItem(pass));

/** @param {number} id */
const resourceLink = (id) => link(`resource:${id}`);

/** @param {string} status */
const statusBadge = (status) =>
  make(`b.badge.${{ ran: "ran", cached: "cached", failed: "error" }[status] ?? ""}`, status);

/** How many have each status, as in `2 ran, 1 offscreen`. @param {Pass[]} members */
const statusesText = (members) =>
  [...Map.groupBy(members, (pass) => pass.status)]
    .map(([status, all]) => `${countText(all.length)} ${status}`)
    .join(", ");

/** The name of an item's camera, where there is more than one. @param {string} item */
const cameraNote = (item) => dump.cameras.length > 1 && note(ownerOf(item)?.name);
