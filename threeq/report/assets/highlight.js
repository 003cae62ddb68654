// A row's text with its aspects, opinions and search hits marked.

const CHINESE = /\p{Script=Han}/u;
const LONG_TEXT = { chinese: 220, other: 520 };

function findMarks(text, quads, patterns) {
  const spans = quads.flatMap((quad) => [
    { span: quad.aspectSpan, classes: ["aspect"] },
    { span: quad.opinionSpan, classes: ["opinion", quad.feeling] },
  ]);
  const hits = patterns.flatMap((pattern) =>
    [...text.matchAll(new RegExp(pattern, "giu"))].map((hit) => ({
      span: [hit.index, hit.index + hit[0].length],
      classes: ["hit"],
    })),
  );
  return [...hits, ...spans].filter(({ span }) => Array.isArray(span));
}

// Marks may overlap, so the text is cut at every edge and each piece gets all that cover it.
function markUp(text, marks, from, to) {
  const near = marks.filter(({ span: [start, end] }) => start < to && end > from);
  const inner = near.flatMap(({ span }) => span).filter((edge) => edge > from && edge < to);
  const edges = [...new Set([from, to, ...inner])].sort((a, b) => a - b);
  const marked = document.createDocumentFragment();
  edges.slice(1).forEach((end, place) => {
    const start = edges[place];
    const classes = near.flatMap((mark) => (mark.span[0] <= start && end <= mark.span[1] ? mark.classes : []));
    const piece = text.slice(start, end);
    marked.append(classes.length ? element("mark", { className: classes.join(" ") }, piece) : piece);
  });
  return marked;
}

// Of a long text, the stretch around `focus`, cut between characters and not inside an emoji's pair.
function excerpt(text, focus) {
  const room = CHINESE.test(text) ? LONG_TEXT.chinese : LONG_TEXT.other;
  if (text.length <= 1.25 * room) return [0, text.length];
  const from = focus < room * 0.7 ? 0 : Math.min(focus - room / 4, text.length - room);
  return [from, from + room].map((at) => (text.codePointAt(at - 1) > 0xffff ? at - 1 : at));
}

function textBlock(text, quads, patterns) {
  if (!text.trim()) return element("p", { className: "text note" }, words.blank_text);
  const marks = findMarks(text, quads, patterns);
  const [from, to] = excerpt(text, marks[0]?.span[0] ?? 0);
  const block = element("p", { className: "text", dir: "auto", tabIndex: -1 });
  block.lang = CHINESE.test(text) ? "zh-Hans" : "en";
  block.append(from > 0 ? "…" : "", markUp(text, marks, from, to), to < text.length ? "…" : "");
  if (to - from < text.length) {
    const onclick = () => {
      block.replaceChildren(markUp(text, marks, 0, text.length));
      block.focus({ preventScroll: true });
    };
    block.append(" ", element("button", { className: "plain", lang: words.lang, onclick }, words.whole_text));
  }
  return block;
}
