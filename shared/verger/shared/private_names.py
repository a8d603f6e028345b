"""Recognises the names of files and folders that people keep from agents."""

import re
from functools import cache, lru_cache

from verger.shared.notes.names import key, name_of

_PRIVATE_FOLDERS = """
    journal journals journaling diary diaries daily-note daily-notes dailynotes dailies
    daily-journal private private-notes personal personal-notes personal-journal
    tagebuch tagebücher tagesnotizen tägliche-notizen privat privates persönlich persönliches
    persoenlich journaux journal-intime notes-quotidiennes privé prive privée personnel perso
    diario diário diarios notas-diarias notas-diárias privado privada personales pessoal
    note-giornaliere privato personale dagboek dagelijkse-notities persoonlijk
    dagbok dagbog personlig personligt päiväkirja yksityinen henkilökohtainen
    dziennik pamiętnik prywatne osobiste deník soukromé osobní napló személyes jurnal pribadi
    günlük özel kişisel ημερολόγιο προσωπικά nhật-ký cá-nhân riêng-tư
    дневник дневники ежедневник ежедневные-заметки личное приватное щоденник особисте
    日记 日記 日誌 每日笔记 每日筆記 私人 私密 个人 個人 デイリーノート プライベート
    일기 개인 비공개
    يوميات شخصي خاص יומן אישי פרטי डायरी निजी व्यक्तिगत ไดอารี่ ส่วนตัว
"""
_TEMPLATE_FOLDERS = """
    template templates vorlagen modèles plantillas modelli modelos sjablonen шаблоны 模板
    テンプレート 템플릿
"""
_NUMBERING = re.compile(r"^[\d-]*(?:my-)?|[\d-]+$")

_MONTHS = """
    jan january januar janvier enero gennaio janeiro januari
    feb february februar février febrero febbraio fevereiro februari
    mar march märz mars marzo março maart apr april avril abril aprile
    may mai mayo maggio maio mei maj jun june juni juin junio giugno junho
    jul july juli juillet julio luglio julho aug august août agosto augustus augusti
    sep sept september septembre septiembre settembre setembro
    oct okt october oktober octobre octubre ottobre outubro
    nov november novembre noviembre novembro
    dec dez december dezember décembre diciembre dicembre dezembro
    января февраля марта апреля мая июня июля августа сентября октября ноября декабря
"""
_WEEKDAYS = """
    mon tue tues wed thu thur thurs fri sat sun mo di mi do fr sa so tu we th su
    monday tuesday wednesday thursday friday saturday sunday
    montag dienstag mittwoch donnerstag freitag samstag sonntag
    lundi mardi mercredi jeudi vendredi samedi dimanche
    lunes martes miércoles jueves viernes sábado domingo
    понедельник вторник среда четверг пятница суббота воскресенье
"""
_DAY, _MONTH, _YEAR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"(?:19|20)\d\d"
_MONTH_NAME = f"(?:{'|'.join(_MONTHS.split())})"
_WEEKDAY = rf"(?:{'|'.join(_WEEKDAYS.split())}|(?:星期|周).|.(?:曜日|요일)?(?<![\x00-\u2fff]))"
_ORDINAL = rf"{_DAY}(?:st|nd|rd|th|er)?"
_DATES = (
    rf"{_YEAR}-(?:{_MONTH}-)?{_MONTH_NAME}-{_ORDINAL}|{_YEAR}-{_MONTH}-{_DAY}",
    rf"{_YEAR}(?=\d{{4}}){_MONTH}{_DAY}|{_YEAR}-?w\d\d?",
    rf"(?:{_DAY}-{_MONTH}|{_MONTH}-{_DAY})-{_YEAR}|(?=\d\d-\d\d-\d\d)\d\d-{_MONTH}-{_DAY}",
    rf"(?=\d\d-\d\d-\d\d)(?:{_DAY}-{_MONTH}|{_MONTH}-{_DAY})-\d\d",
    rf"(?:{_ORDINAL}-(?:de-|of-)?{_MONTH_NAME}|{_MONTH_NAME}-{_ORDINAL})-(?:de-)?{_YEAR}",
    rf"{_YEAR}[年년]-?{_MONTH}[月월]-?{_DAY}[日일]",
)
_TWO_DIGITS = re.compile(r"\d\d")

# Agents load the first group from any folder, and some disks do not tell `claude.md` from
# `CLAUDE.md`. The second group are also ordinary words, so only capitals count.
_INSTRUCTION_FILE = re.compile(
    r"(?i:(?:claude|agents|gemini)(?:\.local|\.override)?|copilot-instructions"
    r"|.+\.(?:instructions|prompt|agent|chatmode))"
    r"|AGENT|CODEX|CONVENTIONS|CRUSH|QWEN|SKILL|SOUL|WARP"
)

_private_folders = frozenset(map(key, _PRIVATE_FOLDERS.split()))
_template_folders = frozenset(map(key, _TEMPLATE_FOLDERS.split()))


def is_named_by_date(path: str) -> bool:
    """Whether a note's or a canvas's whole name is a day or a week, as a daily note's is."""
    name, _, suffix = path.rpartition("/")[2].rpartition(".")
    if suffix.lower() not in ("md", "canvas"):
        return False
    return bool(_TWO_DIGITS.search(name) and _date_pattern().fullmatch(key(name)))


def is_private_folder(name: str) -> bool:
    """Whether a folder is called journal, diary, private or the like, after any number."""
    return _without_numbering(name) in _private_folders


def is_template_folder(name: str) -> bool:
    return _without_numbering(name) in _template_folders


def is_in_template_folder(path: str) -> bool:
    """Whether a file lies under a folder called templates, whatever Obsidian's settings say."""
    return any(map(is_template_folder, path.split("/")[:-1]))


def is_instruction_file(path: str) -> bool:
    """Whether coding agents take this file as instructions."""
    return _INSTRUCTION_FILE.fullmatch(name_of(path)) is not None


@cache
def _date_pattern() -> re.Pattern[str]:
    """Compiled when first needed, since that takes 8 ms."""
    return re.compile(rf"(?:{_WEEKDAY}-)?(?:{'|'.join(_DATES)})(?:-?{_WEEKDAY})?")


@lru_cache(maxsize=4096)
def _without_numbering(name: str) -> str:
    return _NUMBERING.sub("", key(name))
