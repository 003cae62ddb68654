"""Made-up result files, for testing what reads them. No model is involved."""

from threeq.core import Analysis, Quad, Span


def result(text, polarity, *quads, confidence=0.9, **more):
    """Each quad is (aspect, opinion, category, polarity), its terms quoted from the text or None."""

    def span(term):
        return term and Span.of(text, text.index(term), text.index(term) + len(term))

    made = [Quad(aspect=span(a), opinion=span(o), category=c, polarity=p) for a, o, c, p in quads]
    fields = {"quads": made, "decided_by": "embedded"} | more
    return Analysis(text=text, polarity=polarity, confidence=confidence, **fields)


def write_results(path, results):
    lines = (each.model_copy(update={"row": row}).model_dump_json() for row, each in enumerate(results, 1))
    path.write_text("\n".join(lines), encoding="utf-8")
    return path
