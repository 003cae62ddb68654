// Section 3: the rows that pass the search and filters, which a link in a chart can set.

const search = byId("search");
const selects = [byId("feeling"), ...columnSelects];
let narrowed = null; // the one filter that has no control of its own: a topic, or the rows with an error
let chartLink = null;

function topicFilter({ kind, topic, side }) {
  const names = [data.topics[kind][topic] ?? words.unnamed[kind]].flat();
  const hasQuad = (quad) => quad[kind] === Number(topic) && quad.feeling === side;
  const label = `${words.side[side]}: ${names.slice(0, 4).join(" / ")}${names.length > 4 ? " …" : ""}`;
  return { label, hasQuad, hasRow: (row) => row.quads.some(hasQuad) };
}

const errorFilter = { label: words.with_error, hasRow: (row) => row.notes.error };

function readSearch() {
  const query = search.value.trim();
  const number = query.match(/^[#＃](\d+)$/);
  const terms = number || !query ? [] : query.split(/\s+/);
  const patterns = terms.map((term) => new RegExp(term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "iu"));
  const hasRow = number
    ? (row) => row.number === Number(number[1])
    : (row) => patterns.every((pattern) => pattern.test(row.text));
  return { patterns, hasRow };
}

function showRows() {
  const { patterns, hasRow } = readSearch();
  const [feeling, ...groups] = selects.map((select) => select.value);
  const found = rows.filter(
    (row) =>
      (!feeling || row.feeling === feeling) &&
      groups.every((group, column) => !group || row.groups[column] === Number(group)) &&
      (!narrowed || narrowed.hasRow(row)) &&
      hasRow(row),
  );
  byId("found").textContent = found.length
    ? say(words.found, { n: grouped(found.length), rows: rowCount(rows.length) })
    : words.nothing_found;
  Object.assign(byId("narrowed"), { hidden: !narrowed, textContent: narrowed?.label ?? "" });
  byId("clear").hidden = !narrowed && [search, ...selects].every((control) => !control.value);
  byId("back").hidden = !chartLink;
  const hasQuad = narrowed?.hasQuad ?? Boolean;
  showCards(byId("rows"), found, (row) => card(row, { quads: row.quads.filter(hasQuad), patterns }), 10);
}

function clearFilters() {
  for (const control of [search, ...selects]) control.value = "";
  narrowed = null;
}

// A link's filter is its own data attributes and those of the elements around it.
function follow(link) {
  const filter = {};
  for (let node = link; node; node = node.parentElement) Object.assign(filter, node.dataset);
  if (!Object.keys(filter).length) return;
  clearFilters();
  byId("feeling").value = filter.feeling ?? "";
  if ("group" in filter) columnSelects[filter.column].value = filter.group;
  if ("topic" in filter) narrowed = topicFilter(filter);
  if ("errors" in filter) narrowed = errorFilter;
  chartLink = link;
  showRows();
}

// These buttons hide themselves, so the keyboard's focus needs somewhere to go.
function widen(change) {
  change();
  showRows();
  byId("texts").focus({ preventScroll: true });
}

document.addEventListener("click", ({ target }) => follow(target.closest("a")));
for (const control of [search, ...selects]) control.oninput = showRows;
byId("clear").onclick = () => widen(clearFilters);
byId("narrowed").onclick = () => widen(() => (narrowed = null));
byId("back").onclick = () => {
  chartLink.scrollIntoView({ block: "center" });
  chartLink.focus({ preventScroll: true });
};
byId("browser").hidden = false;
showRows();
