// The page's data, as row_data.py packs it, and the helpers that the other scripts share.
// page.py joins the scripts into one module.

const byId = (id) => document.getElementById(id);
const words = JSON.parse(byId("words").textContent);
const data = JSON.parse(byId("data").textContent);

// A span is [start, end], or bare words that have no place in the text, or null if it is implicit.
const unpackQuad = ([feeling, category, aspect, aspectSpan, opinionSpan]) => ({
  feeling: data.feelings[feeling], category, aspect, aspectSpan, opinionSpan,
});

const rows = data.rows.map(([number, text, feeling, confidence, decider, groups, quads, notes]) => ({
  number, text, confidence, groups, notes,
  feeling: data.feelings[feeling],
  decider: data.deciders[decider],
  quads: quads.map(unpackQuad),
}));

const isCorrected = (row) => data.people.includes(row.decider);
const say = (phrase, values) => phrase.replace(/\{(\w+)\}/g, (_, name) => values[name]);
const grouped = (number) => number.toLocaleString("en");
const rowCount = (n) => (n === 1 ? words.one_row : say(words.rows, { n: grouped(n) }));

// Children that are strings become text nodes, so users' text is never read as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}
