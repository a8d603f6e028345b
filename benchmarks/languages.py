"""Invented words in several scripts, beside each language's real commonest words."""

import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    share: int
    """Of a hundred notes in a multilingual vault."""
    common: str
    onsets: str
    rimes: str
    syllables: tuple[int, ...] = (2, 2, 3, 3, 4)
    space: str = " "
    full_stop: str = "."

    def vocabulary(self, rng: random.Random, size: int) -> list[str]:
        onsets, rimes = self.onsets.split(), self.rimes.split() or [""]

        def word() -> str:
            count = rng.choice(self.syllables)
            return "".join(rng.choice(onsets) + rng.choice(rimes) for _ in range(count))

        return [word() for _ in range(size)]


def _characters(first: str, last: str, step: int = 1) -> str:
    return " ".join(map(chr, range(ord(first), ord(last) + 1, step)))


_LATIN = "b br c ch d dr f g gr h j k l m n p pr r s sh st t tr v w z"
ENGLISH = Language(
    20,
    """the of and to a in is that for it with as on was we be at by this have from or but not
    are they will about meeting plan team project review budget release notes decided next week
    client design issue data service change cost risk call update question system contract
    launch""",
    _LATIN,
    "a al an ar e el en er es i in is o ol on or u um ur ay ow",
)
LANGUAGES = (
    ENGLISH,
    Language(
        8,
        "der die und in den von zu das mit sich für ist nicht ein auch über",
        _LATIN,
        "a ä an e ei en er i ie o ö u ü ung aß",
    ),
    Language(
        8,
        "de la le et les des en un du une que est pour qui dans à été",
        _LATIN,
        "a ai an e é è ê er i in o ô on ou u ée",
    ),
    Language(
        4,
        "của và các có là được trong cho không những một với người",
        "b c ch d đ g h kh l m n ng nh ph s t th tr v x",
        "a à á ạ ăn âm ấy ế ệt i ị iên o ọc ông ơn ời u ủ ưa ước",
        (1,),
    ),
    Language(
        14,
        "и в не на что с как это по но из за для он она был",
        "б в г д ж з к л м н п пр р с ст т х ч ш",
        "а ам е ен ё и ий о ов ой у ы ю я",
    ),
    Language(
        5,
        "και το να η της του με για την από είναι δεν στο που",
        "β γ δ θ κ λ μ ν π ρ σ στ τ φ χ",
        "α ά ε έ η ή ι ί ο ό ου ω αν",
    ),
    Language(
        7,
        "في من على أن إلى عن مع هذا التي كان لا ما هو",
        "ب ت ج ح خ د ر س ش ص ط ع ف ق ك ل م ن ه",
        "ا و ي ل م ر ن",
        (2, 2, 3),
    ),
    Language(
        6,
        "के है में की और से का को पर यह नहीं कि एक हैं",
        "क ख ग च ज त द ध न प प्र ब भ म य र ल व श स ह",
        "ा ि ी ु ू े ै ो ं ार न",
        (2, 2, 3),
        full_stop="।",
    ),
    Language(
        10,
        "的 是 在 了 和 有 我们 不 这 为 他 也",
        _characters("一", "龥", 7),
        "",
        (1, 2, 2, 2, 3),
        space="",
        full_stop="。",
    ),
    Language(
        8,
        "の に は を た が で て と です ます から する",
        " ".join((_characters("一", "龥", 101), _characters("あ", "ん"), _characters("ア", "ン"))),
        "",
        space="",
        full_stop="。",
    ),
    Language(6, "이 그 수 있다 하는 및 대한 것은 한다 그리고", _characters("가", "힣", 12), ""),
    Language(
        4,
        "ที่ และ ใน ของ การ เป็น มี ได้ ไม่ ว่า ให้ จะ",
        "ก ข ค ง จ ช ด ต ท น บ ป พ ม ย ร ล ว ส ห",
        "า ะ ิน ี ุก ู ่า ้าง ัน อง ำ",
        (1, 2, 2, 3),
        space="",
        full_stop="",
    ),
)
