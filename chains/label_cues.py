"""The words and phrasings that the label reader knows. All patterns read lower-case text."""

import re

from threeq.core import Polarity

_WORDS: dict[Polarity, str] = {
    "positive": "positive positively positivity 积极 正面 正向 褒义 積極",
    "negative": "negative negatively negativity 消极 负面 负向 贬义 消極 負面 負向",
    "neutral": "neutral neutrally neutrality 中性 中立",
}
POLARITY_OF = {word: polarity for polarity, words in _WORDS.items() for word in words.split()}

_WORD = rf"(?<![a-z])(?:{'|'.join(POLARITY_OF)})(?![a-z])"
_DEGREE = (
    r"(?:(?:[a-z]+ly|a|an|somewhat|more|most|very|quite|rather|a bit|even|perhaps|maybe|either|overall|to be)"
    r" ){0,4}"
)
_JOIN = rf"的?\s?(?:/|、|,? ?(?:or|to|and|nor) |-to-|,(?= ?{_WORD})|或者?是?|还是|和|与|到|至|略?偏向?)\s?{_DEGREE}"

WORD = re.compile(_WORD)
PHRASE = re.compile(rf"{_WORD}(?:{_JOIN}{_WORD}){{0,2}}")
LABEL_ALONE = re.compile(rf"{_DEGREE}{_WORD}[.,。]?|sentiment|polarity|label|answer")
QUOTED = re.compile(r'"[^"\n]{0,500}"|“[^”\n]{0,500}”|「[^」\n]{0,500}」')
ALL_THREE = re.compile(rf"{_WORD}(?:[,，、/] ?){_WORD}{_JOIN}{_WORD}")
NEITHER = re.compile(
    rf"neither {_DEGREE}(?:positive|negative),? nor {_DEGREE}(?:positive|negative)"
    r"|既?[不非]是?(?:积极|正面|消极|负面)的?[，,]?[也又亦]?[不非]是?(?:积极|正面|消极|负面)"
)

SENTENCE_END = re.compile(r"[.!?](?:\s+|$)|[。！？；]|(?<![:：\s])[ ]*\n\s*")
CLAUSE_END = re.compile(r"[,;，]|\bbut\b|\b(?=because|since|while|although|though)|但是?|而是")
ENDS_CLAUSE = re.compile(r"的?\s*(?:$|[,;，)\]}(（—–-]|because|since|as )")

DENIED = re.compile(
    r"\b(?:not(?! only| just)|no(?! doubt)|never|neither|nor|without|cannot|nothing|lacks?|lacking|absence|hardly"
    r"|than|instead of|far from|as opposed to)\b(?:[^ ]* ){0,9}$|\bnon-?$"
    r"|(?:不(?!仅|但|过|满|错)|没有|并非|而非|绝非|无(?!疑)|未|缺乏).{0,10}$|非$"
)
DENIED_AFTER = re.compile(r"(?!)")
SUPPOSED = re.compile(r"\b(?:if|whether|unless|depending on)\b(?:(?!\bbut\b).)*$|如果|假如|是否")
SUPPOSED_AFTER = re.compile(r",? (?:if|depending)\b")
CONCEDED = re.compile(
    r"^\s*(?:although|though|while|despite)\b|at first|initially|on the surface|虽然|尽管|表面|看似"
)

_SUBJECT = r"(?:sentiment|polarity|answer|label|verdict|classification|conclusion)"
VERDICT = re.compile(
    rf"{_SUBJECT}\b.*(?:\b(?:is|be|as|was|seems|appears|remains|leans?|leaning)(?: towards?| to)? |:\s*){_DEGREE}$"
    rf"|\b(?:call|say|rate|consider|label) (?:it|this)(?: is|'s| as)? {_DEGREE}$"
    rf"|\b(?:describe|classify|categorize|rate)\b.* as {_DEGREE}$"
    rf"|^\s*(?:(?:so|it|this|that|the (?:sentence|text|statement|review))\b ?)+(?:is|'s|seems) {_DEGREE}$"
    r"|(?:情感|情绪|极性|倾向|态度|答案|结论|句子|这句话|整体|总体).*(?:[是为:：]|属于|偏向?于?)\s*.{0,3}$"
)
VERDICT_AFTER = re.compile(r" (?:sentiment )?polarity")
CONCLUDING = re.compile(
    r"\b(?:overall|in (?:conclusion|summary|short)|on balance|final|actually|in fact)\b|answer:"
    r"|综上|总体|整体|总的来|最终|实际上|答案"
)
