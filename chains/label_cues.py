"""The words and phrasings that the label reader knows. All patterns read lower-case text."""

import re

from threeq.core import Polarity

_WORDS: dict[Polarity | None, str] = {
    "positive": "positive positively positivity 积极 正面 正向 褒义",
    "negative": "negative negatively negativity 消极 负面 负向 贬义",
    "neutral": "neutral neutrally neutrality 中性 中立",
    None: "mixed ambiguous unclear indeterminate unknown 混合 褒贬不一",
}
POLARITY_OF = {word: polarity for polarity, words in _WORDS.items() for word in words.split()}

_WORD = rf"(?<![a-z])(?:{'|'.join(POLARITY_OF)})(?![a-z])"
_DEGREE = (
    r"(?:(?:not only|[a-z]{2,15}ly|an?|the|somewhat|more|most|very|quite|rather|bit|even|perhaps|maybe|either"
    r"|both|overall|still|also|indeed|in fact|therefore|thus|one of|slight|strong|mild|clear),? ){0,4}"
)
_CHINESE_DEGREE = r"(?:明显|非常|比较|较为?|相对|略微?|稍微?|有些|十分|很|偏向?于?|一种|强烈|的){0,3}"
_LEANING = rf"lean(?:s|ing)? {_DEGREE}(?:towards?|to)?"
_JOIN = (
    rf"的?\s?(?:,(?= {_WORD},? or )|/|、|,? ?(?:or|to|and|nor) |-to-|, {_LEANING}"
    rf"|或者?是?|还是|和|与|到|至|，?略?偏向?|，?[也又]有)\s?{_DEGREE}"
)
_BULLET = r"(?:[-•]|[a-c1-3][.)、]) ?"
_THE_TEXT = r"(?:it|this|that|(?:the|this) (?:sentence|text|statement|review|speaker))"

# Preparing the answer.
SIMPLIFIED = str.maketrans(
    "積極負義貶沒並態傾為於屬現緒評價結論雖儘諷綜總體實際終無這較顯還來說難談",
    "积极负义贬没并态倾为于属现绪评价结论虽尽讽综总体实际终无这较显还来说难谈",
)
HEADING = re.compile(rf"^[\W\d]{{0,8}}{_WORD}: ", re.MULTILINE)
QUOTED = re.compile(r'"[^"\n]{0,500}"|“[^”\n]{0,500}”|「[^」\n]{0,500}」|(?<!\w)\'[^\'\n]{1,500}\'(?!\w)')
NO_QUOTATION = re.compile(
    rf"{_DEGREE}{_WORD}[.,。]?|(?:overall ?|final )?(?:(?:sentiment ?)?(?:polarity)?|label|answer)"
)
ALL_THREE = re.compile(rf"{_WORD}[,，、/:] ?{_WORD}(?:{_JOIN}|[,，:] ?){_WORD}")
MENU = re.compile(rf"^(?: ?{_BULLET}{_WORD} ?(?:\n|\Z)){{3}}", re.MULTILINE)
COLON = re.compile(rf"[:：]\s*(?:{_BULLET}(?={_WORD}))?|(?<=\w) ?\| ?(?=\w)")  # or the bar in a table's row
NEITHER = re.compile(
    rf"(?:neither|not) {_DEGREE}(?:positive|negative),? n?or {_DEGREE}(?:positive|negative)"
    r"(?=[.,;\n]|$| (?:in tone|because|since|as)\b)"
    r"|既[不非]是?(?:积极|正面|消极|负面)的?[，,]?[也又亦]?[不非]是?(?:积极|正面|消极|负面)"
)

# Finding the words, and the sentence and clause around each.
WORD = re.compile(_WORD)
PHRASE = re.compile(rf"{_WORD}(?:{_JOIN}{_WORD}){{0,2}}")
OR = re.compile(r"\b(?:or|and)\b(?! (?:slightly|somewhat|mildly))|[/、和与]|或(?!者?[略稍])|还是")
TO = re.compile(r"\b(?:to\b|lean)|[到至偏]")
SENTENCE_END = re.compile(r"[.!](?:\s+|$)|(?<=[?？])|[。！；\n]")
CLAUSE_END = re.compile(
    r"[,;，—–]| - |(?<!anything )\bbut\b|\b(?=because|since|while|although|though|so\b)"
    r"|但是?|而(?=是)|(?=所以|因此)"
)
ENDS_CLAUSE = re.compile(
    r"的?\s*(?:$|[,;:，)\]}(（<—–]|- |[^\w\s-]"
    r"|(?:because|since|as|due|with|in|based|overall|rather|but|here|and (?:it|is|does|has))\b)"
)

# Words that the answer does not assert: denied, conceded, asked or supposed.
# What is judged may hold a denial of its own: "the sentiment towards the lack of support is".
TARGET = re.compile(
    r"(?:(?<=sentiment towards )|(?<=polarity towards )|(?<=sentiment toward )|(?<=polarity toward ))"
    r"(?:(?!\b(?:is|was|cannot|can|[cw]ould|may|might|does)\b).){1,100}(?=\b(?:is|was)\b)"
    r"|对(?:(?!无法|不能|没有|认为).){1,30}的(?=(?:态度|情感|情绪|评价)(?:极性|倾向)?[是为])"
)
SET_ASIDE = re.compile(
    r"\b(?:not(?! only| just)|no(?! doubt)|never|neither|nor|without(?! doubt| question)|cannot|nothing"
    r"|lacks?|lacking|absence|hardly|little that|than|instead of|far from|as opposed to|wrong|mistake"
    r"|unlikely|anything but)\b"
    r"(?:(?!\band (?:is|the|it|can|thus|therefore)\b)[^:]){0,70}$"
    r"|(?:\b(?:not (?:think|believe|say)|i doubt)\b|不认为|不觉得|不能说|很难说|无法)[^:]*$"
    r"|\bnon-?$|^\s*(?:although|though|while(?! the sentiment toward)|despite)\b"
    r"|at first|initially|on the surface"
    r"|(?:不(?![仅但过满错])|没有|并非|而非|绝非|无(?![疑奈])|未(?!来)|缺乏|难说|难以)[^:]{0,10}$"
    r"|非$|虽然|尽管|表面|看似"
)
SET_ASIDE_AFTER = re.compile(
    r"(?: sentiments?)?,? \(?(?:if|depending|at first|on the surface|in wording)\b"
    r"|[^,;，]*[?？]$|: (?:none\b|0\b|no\W*$)"
    r"| (?:\w+ )?(?:is|would be) (?:not|wrong|incorrect|unlikely)\b"
)
SUPPOSED = re.compile(
    r"(?:^|, )(?:if(?! i (?:had|have) to)|unless)\b(?:(?!\bbut\b).)*$|\b(?:whether|if)\b[^,]*$|如果|假如|是否"
)

# What makes a word the verdict.
SUBJECT = re.compile(
    r"\b(?:sentiment|polarity|tone|attitude|answer|label|verdict|classification|conclusion)\b|\boverall: "
    r"|情感|情绪|感情|极性|倾向|态度|答案|结论|(?:答|判断|结果): "
)
WHOLE_TEXT = re.compile(
    rf"\b{_THE_TEXT}\b|^\s*… |\bi\b|句|整体|总体|这是|它|^\s*(?:所以|因此|我认为)?(?:应该?)?(?:是|属于)"
)
LINK = re.compile(
    r"(?:\b(?:is|be|as|was|seems?|appears?|remains?|considered|deemed|say|(?:call|consider|rate|label|making"
    rf"|makes) (?:it|this)|{_LEANING}) ?|'s |: |= ){_DEGREE}[\[(]?$"
    rf"|(?:[是为]|: |属于?|偏向?于?|倾向于?|呈现?) ?{_CHINESE_DEGREE}$"
)
OPENING = re.compile(rf"[\W\d]*(?:so |<answer>|(?:\\[a-z]+\{{)+|即|实则)?{_DEGREE}{_CHINESE_DEGREE}")
POLARITY_NOUN = re.compile(r" (?:sentiment )?polarity|的?(?:情感)?极性")
FEELING = re.compile(
    r" (?:sentiment|tone|attitude|emotion|feeling|opinion|side|statement|connotation|review\b)"
    r"|的?(?:情感|情绪|态度|评价|倾向|色彩|陈述)"
)
FEELS = re.compile(rf"\b(?:feels?|sounds?|reads?|view(?:s|ed)?|go with|choose)\b|{SUBJECT.pattern}")

# How firm a verdict is.
BUT = re.compile(r"\b(?:but|yet|however)\b|但|然而")
IMPLIED = re.compile(
    rf"^\s*(?:however|but|yet)\b.*\b(?:implies|conveys|expresses) {_DEGREE}$"
    rf"|^(?:但|然而|不过).*(?:隐含|暗含|表达)[着了]?{_CHINESE_DEGREE}$"
)
HEDGED = re.compile(r"\b(?:could|may|might|also|some (?:would|will))\b|也可|可能")
# Said of a part of the text, or of how it sounds.
PARTIAL = re.compile(
    r"\b(?:(?:first|second|last|that|one) (?:half|part|clause)|literal(?:ly)?|face value|tone)\b"
    r"|^\W*explicit sentiment|半句|部分|字面|显性|语气"
)
OVERTURNED = re.compile(rf"(?:{BUT.pattern}).*(?:{_WORD}|sarcas|iron(?:y|ic)|mock|讽)")
CONCLUDING = re.compile(
    r"(?:^|[,;] |\bbut )\W*(?:overall|therefore|thus|hence|so|in (?:conclusion|summary|short)|on balance)\b"
    r"|\b(?:on the whole|in fact|in context|(?:true|real|implied|intended) (?:sentiment|polarity))\b"
    r"|\b(?:final (?:answer|verdict)|overall (?:sentiment|polarity)|actually|on reflection)\b|answer:"
    r"|综上|综合|总体|整体|总的来|最终|实际上|实则|其实|真实|答案|因此|所以|(?:^|，)故(?![事意障])"
)
