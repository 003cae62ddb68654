"""The categories that apply when the user names none, and how the data sets' own map onto them."""

import re

# English name: (Chinese name, pattern of the finer names that it covers). The first match wins.
_GENERAL = {
    "price": (
        "价格",
        r"pric|charges|billing|discount|^value|\bcost\b|\bfees?\b|\bfare|tuition|premiums|\brent|tariff|rate$|价格",
    ),
    "packaging": ("包装", r"packaging|parcel condition|包装"),
    "delivery": ("物流", r"deliver|shipping|shipment|logistics|^tracking|courier|rider|物流"),
    "cleanliness": ("卫生", r"cleanliness|hygiene"),
    "service": (
        "服务",
        r"service|support|staff|crew|after-sales|returns|nursing|manner|serving|wait|queue|complaints"
        r"|refunds|agents|attitude|seller|hospitality|faculty response|服务",
    ),
    "location": ("位置", r"location|parking|transport"),
    "ambience": ("环境", r"ambience|atmosphere|environment|decor|scenery|crowd|venue|soundproofing"),
    "size": ("尺寸", r"\bsiz(e|ing)|portion|quantity|\bspace|^capacity|portability|weight|尺寸"),
    "comfort": ("舒适度", r"comfort|^fit$|\bseat|ergonomics"),
    "ease of use": (
        "易用性",
        r"usability|ease of use|interface|controls|assembly|instructions"
        r"|set-?up|installation|\bease\b|navigation",
    ),
    "taste": (
        "口味",
        r"taste|flavou?r|^dish|^(food|drinks|food drinks)( quality)?$"
        r"|^food (meat|dess|sal|bre|fru)|meals|breakfast",
    ),
    "content": (
        "内容",
        r"content|plot|story|characters|dialogue|ending|writing|prose|lyrics|pac(e|ing)$|curriculum|gameplay"
        r"|^script|screenplay|humou?r|acting|^cast"
        r"|(course|material) (comprehensiveness|relatability|quality)",
    ),
    "design": ("外观设计", r"design|look|appearance|exterior|^interior|^style|colou?r|^cut|外观"),
    "performance": (
        "性能",
        r"performance$|^performance|battery|^power|speed|effect|signal|connect|stability|uptime|charging"
        r"|camera|handling|optimisation|bugs|accuracy|suction|cooling|heating|range$|功效|性能",
    ),
    "quality": (
        "质量",
        r"quality|durab|reliab|material|workmanship|fabric|sturd|freshness"
        r"|^sound|^audio|^picture|^screen|^display|^build|真伪|成分|新鲜度",
    ),
    "overall": (
        "整体",
        r"overall|whole|^the |^general|^experience|recommend|repurchase|loyalty|整体"
        r"|^(restaurant|laptop|hotel|food|course|clothing|shoes|top|bottom|company) general",
    ),
}
GENERAL_CATEGORIES = {name: chinese for name, (chinese, _) in _GENERAL.items()}


def general_category(name: str) -> str | None:
    return next((general for general, (_, finer) in _GENERAL.items() if re.search(finer, name)), None)
