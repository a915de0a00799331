// Which error made which pass fail. A dump does not link them, so they are matched by their places and names.

const errorIndices = [...dump.diagnostics.keys()].filter((index) => dump.diagnostics[index].severity === "error");

/** The failed passes of each reason and line, which all have the same errors. */
const failures = [
  ...Map.groupBy(
    passes.filter((pass) => pass.status === "failed"),
    ({ why, file, line }) => JSON.stringify([why, file, line]),
  ).values(),
];

/** The indices of the errors behind a failed pass. @param {Pass} pass @returns {number[]} */
function errorsOf(pass) {
  const [, name, feature] = pass.why.match(/depends on the failed pass `(.*)` of (?:`(.*)`|the host)$/s) ?? [];
  const isFirst = (/** @type {Pass} */ other) =>
    other.name === name && other.feature === (feature ?? null) && !other.why.includes("depends on the failed");
  const first = name === undefined ? undefined : failures.flat().find(isFirst);
  if (first) return errorsOf(first);

  const shader = pass.why.match(/^its shader `(?:.*\/)?(.*)` does not compile$/s)?.[1];
  const hook = pass.why.match(/the failed hook of `(.*)`$/s)?.[1];
  /** @type {(file: ?string, asset: ?string | undefined) => boolean} */
  const isIn = (file, asset) => !!asset && `/${file}`.includes(`/${asset}.`);
  /** The surest come first. An error in a module that a shader imports is only found by its code. @type {((error: Message) => boolean)[]} */
  const tests = [
    ({ code, file }) => code === "shader-error" && isIn(file, shader) && isIn(file, pass.feature),
    ({ file }) => isIn(file, shader) || isIn(file, hook),
    ({ code }) => shader !== undefined && code === "shader-error",
    ({ file, line }) => file !== null && file === pass.file && line === pass.line,
    ({ message }) => message.includes(pass.why),
    ({ file }) => isIn(file, pass.feature),
  ];
  const found = tests.map((test) => errorIndices.filter((index) => test(dump.diagnostics[index])));
  return found.find((indices) => indices.length > 0) ?? errorIndices;
}

/** By the index of an error, the passes that it made fail. @type {Map<number, Pass[]>} */
const victimsOf = new Map(errorIndices.map((index) => [index, []]));
for (const alike of failures)
  for (const index of errorsOf(alike[0])) for (const pass of alike) victimsOf.get(index)?.push(pass);
