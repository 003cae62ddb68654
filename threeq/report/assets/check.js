// Section 4: the answers that most deserve a second look, each text once.

const OPPOSITE = { negative: "positive", positive: "negative" };
const MOST_NUMBERS = 8;

const disagrees = (row) => row.quads.length && row.quads.every((quad) => quad.feeling === OPPOSITE[row.feeling]);

// An LLM gives no confidence. Its answer is listed, after the others, if the row's own quads contradict it.
function doubtfulRows() {
  const doubts = rows
    .filter((row) => !isCorrected(row) && (row.confidence !== null || disagrees(row)))
    .sort((a, b) => (a.confidence ?? 2) - (b.confidence ?? 2));
  const copies = new Map();
  for (const row of doubts) {
    if (!copies.has(row.text)) copies.set(row.text, []);
    copies.get(row.text).push(row);
  }
  return [...copies.values()];
}

function doubtCard([row, ...repeats]) {
  const listed = repeats.slice(0, MOST_NUMBERS).map((repeat) => repeat.number);
  const numbers = listed.join(words.comma) + (repeats.length > MOST_NUMBERS ? " …" : "");
  const remarks = [disagrees(row) && words.disagrees, repeats.length && say(words.also_in, { numbers })];
  return card(row, { remarks: remarks.filter(Boolean) });
}

showCards(byId("doubts"), doubtfulRows(), doubtCard, 10);
if (rows.every((row) => row.confidence === null)) byId("doubts").prepend(element("p", {}, words.no_confidence));
