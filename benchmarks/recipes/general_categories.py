"""The categories that apply when the user names none, and how the data sets' own map onto them."""

import re

# English name: (Chinese name, pattern of the finer names that it covers). The first match wins.
_GENERAL = {
    "price": ("价格", r"pric|^value|\bcost\b|\bfees?\b|\bfares|tuition|premiums|\brent|tariff|rate$|价格"),
    "packaging": ("包装", r"packaging|parcel condition|包装"),
    "delivery": ("物流", r"deliver|shipping|shipment|logistics|tracking|courier|rider|物流"),
    "cleanliness": ("卫生", r"cleanliness|hygiene"),
    "service": (
        "服务",
        r"service|support|staff|crew|after-sales|returns|nursing|manner|serving|wait|queue|complaints"
        r"|refunds|agents|faculty response|服务",
    ),
    "location": ("位置", r"location|parking|transport"),
    "ambience": ("环境", r"ambience|atmosphere|environment|decor|scenery|crowd|venue|soundproofing"),
    "size": ("尺寸", r"\bsiz(e|ing)|portion|\bspace|^capacity|portability|weight|尺寸"),
    "comfort": ("舒适度", r"comfort|^fit$|\bseat|ergonomics"),
    "ease of use": ("易用性", r"usability|ease of use|interface|controls|assembly|instructions|使用体验"),
    "taste": (
        "口味",
        r"taste|^(food|drinks|food drinks)( quality)?$|^food (meat|dess|sal|bre|fru)|meals|breakfast",
    ),
    "content": (
        "内容",
        r"content|plot|story|characters|dialogue|ending|writing|prose|lyrics|pac(e|ing)$|curriculum|gameplay"
        r"|(course|material) (comprehensiveness|relatability|quality)",
    ),
    "design": ("外观设计", r"design|look|appearance|exterior|^interior|^style|colou?r|^cut|外观"),
    "performance": (
        "性能",
        r"performance$|^performance|battery|^power|speed|effect|signal|connect|stability|uptime|charging"
        r"|camera|handling|optimisation|功效|性能",
    ),
    "quality": ("质量", r"quality|durab|reliab|material|workmanship|fabric|sturd|freshness|真伪|成分|新鲜度"),
    "overall": (
        "整体",
        r"overall|^general|^experience|recommend|repurchase|loyalty|整体"
        r"|^(restaurant|laptop|hotel|food|course|clothing|shoes|top|bottom|company) general",
    ),
}
GENERAL_CATEGORIES = {name: chinese for name, (chinese, _) in _GENERAL.items()}


def general_category(name: str) -> str | None:
    return next((general for general, (_, finer) in _GENERAL.items() if re.search(finer, name)), None)
