// One row as a card, and a list of cards that grows on request. Only what is shown is ever built.

const MOST_CHIPS = 6;
const columnSelects = [...document.querySelectorAll("select.column")];

function verdict(row) {
  const percent = `${Math.min(99, Math.round(100 * row.confidence))}%`;
  const sureness = row.confidence === null ? "" : say(words.sure, { percent });
  return element(
    "div", { className: "verdict" },
    element("span", { className: `sign ${row.feeling}` }, words.feeling[row.feeling]),
    element("small", { className: "number" }, say(words.row, { n: row.number })),
    element("small", {}, isCorrected(row) ? words.by_person : sureness),
  );
}

function quadChip(text, quad) {
  const quote = (span) => (Array.isArray(span) ? text.slice(...span) : span);
  const term = (tag, span) => (span ? element(tag, {}, element("bdi", {}, quote(span))) : "");
  const category = data.topics.category[quad.category];
  return element(
    "li", { className: `sign ${quad.feeling}` },
    element("span", { className: "unseen" }, words.feeling[quad.feeling]),
    term("b", quad.aspectSpan) || element("small", {}, words.implied),
    term("span", quad.opinionSpan),
    category && element("small", { className: "category" }, category),
  );
}

// A long review can hold dozens of opinions, which would bury the next row.
function quadList(text, quads) {
  const chips = quads.map((quad) => quadChip(text, quad));
  const list = element("ul", { className: "quads", tabIndex: -1 }, ...chips);
  if (chips.length <= MOST_CHIPS + 2) return list;
  const onclick = () => {
    list.replaceChildren(...chips);
    list.focus({ preventScroll: true });
  };
  const more = element("button", { className: "plain", onclick }, say(words.more, { n: chips.length - MOST_CHIPS }));
  list.replaceChildren(...chips.slice(0, MOST_CHIPS), element("li", {}, more));
  return list;
}

function reasoning(row) {
  const steps = Object.entries(words.note).filter(([key]) => row.notes[key]);
  if (!steps.length) return "";
  const pairs = [...steps.map(([key, name]) => [name, row.notes[key]]), [words.decided_by, row.decider]];
  const terms = pairs
    .filter(([, answer]) => answer)
    .flatMap(([name, answer]) => [element("dt", {}, name), element("dd", { dir: "auto" }, answer)]);
  return element("details", {}, element("summary", {}, words.reasoning), element("dl", {}, ...terms));
}

function card(row, { quads = row.quads, patterns = [], remarks = [] }) {
  const cells = columnSelects.map(
    (select, column) => `${select.getAttribute("aria-label")}: ${select.options[row.groups[column] + 1].text}`,
  );
  const facts = [...cells, ...remarks].map((fact) => element("bdi", {}, fact));
  const body = element(
    "div", { className: "body" },
    textBlock(row.text, quads, patterns),
    row.notes.error && element("p", { className: "error" }, row.notes.error),
    quads.length && quadList(row.text, quads),
    facts.length && element("p", { className: "facts" }, ...facts),
    reasoning(row),
  );
  return element("li", { className: "card", tabIndex: -1 }, verdict(row), body);
}

function showCards(place, items, makeCard, step) {
  const list = element("ol", { className: "cards" });
  const more = element("button", { className: "more" }, words.show_more);
  const grow = (count) => {
    const cards = items.slice(list.children.length, list.children.length + count).map(makeCard);
    list.append(...cards);
    more.hidden = list.children.length === items.length;
    return cards[0];
  };
  more.onclick = () => grow(5 * step).focus({ preventScroll: true });
  grow(step);
  place.replaceChildren(list, more);
}
