"""Questions find their notes in many languages, and an English model changes nothing there."""

# ruff: noqa: E501

from tests.indexer.search.test_meaning import until_embedded, with_model

# Each note, then the queries that must find it first.
LANGUAGES = {
    "arabic": [
        "وَصَلَتِ السَّفِينَةُ إِلَى المِينَاءِ فِي الصَّبَاحِ.|متى وصلت السفينة؟|ميناء|بالسفينة",
        "يعمل المعلمون في مدرسة كبيرة بالقاهرة.|أين يعمل المعلم؟|القاهره|المدرسة",
        "دفع أحمد ١٩٥٠ دينارا للطبيب.|كم دفع احمد؟|الطبيب|1950",
    ],
    "german": [
        "Die Rechnungen der Straßenbahn sind fällig und offen.|Welche Rechnung ist offen?|STRASSENBAHN",
        "Der Vertrag für die Häuser und Gärten endet im Mai.|Wann enden Verträge?|Haus|Garten",
    ],
    "greek": [
        "Ο δρόμος προς το λιμάνι είναι κλειστός.|Ποιοι δρόμοι είναι κλειστοί;|ΔΡΟΜΟΣ|λιμανιού",
        "Οι δάσκαλοι της Αθήνας ζητούν αυξήσεις.|Τι ζητά ο δάσκαλος;|αθηνα|αύξηση",
    ],
    "hindi": [
        "लड़कियाँ दिल्ली में किताबें पढ़ती हैं।|लड़की क्या पढ़ती है?|किताब|किताबों",
        "किसानों ने खेतों में काम किया।|किसान कहाँ थे?|खेत|काम",
        "इस साल बारिश कम हुई।|बारिश कैसी हुई?|कम",
        "उसका दिल टूट गया।|दिल",
        "माँ ने दाल और चावल पकाए।|दाल",
        "हमारा दल चुनाव जीता।|दल",
    ],
    "romanian": [
        "Orașul are școli noi și un spital cu grădină.|Câte şcoli sunt în oraş?|spitalului|gradina",
        "Țăranii lucrează cu tractoarele și caii.|Cu ce lucrează țăranul?|tractoare",
    ],
    "russian": [
        "Пётр купил ёлку в магазине.|Где Петр купил елки?|магазины",
        "Новый договор подписан с поставщиками.|Кто подписал договоры?|поставщик|новые",
    ],
    "spanish": [
        "El niño que cantaba las canciones vive en Cádiz.|¿Dónde viven los niños?|canción|cantar",
        "El precio que pagaron las ciudades subió.|¿Cuánto pagó la ciudad?|precios",
    ],
    "thai": [
        "เรือข้ามฟากออกจากท่าเรือตอนเช้า|เรือออกกี่โมง|ท่าเรือ|เช้า",
        "ชาวนาปลูกข้าวในฤดูฝน|ใครปลูกข้าว|ข้าว|ฝน",
        "นักข่าวอ่านข่าวทุกวัน|ใครอ่านข่าว|ข่าว",
        "เขาดื่มน้ำทุกคืน|น้ำ",
    ],
    "turkish": [
        "İstanbul'daki bu okulların bir kütüphanesi var.|Hangi okulda kütüphane var?|ISTANBUL|okul",
        "Işık bu kitabı bir arkadaşına verdi.|Kitap kime verildi?|IŞIK|isik|arkadaşlar",
        "Çocuklar evlerinden köprüye yürüdüler.|Çocuğun evi nerede?|köprü|kopru|evleri",
    ],
    "vietnamese": [
        "Công ty bán gạo ở Đà Nẵng.|Ai bán gạo?|da nang|bán",
        "Bạn tôi học tiếng Việt.|Bạn học gì?|tieng viet|bạn",
        "Cái bàn này làm bằng gỗ.|Bàn làm bằng gì?|bàn",
    ],
}


async def test_each_language_finds_its_notes_with_the_english_model_on(tmp_path):
    missed = []
    async with with_model(tmp_path) as server:
        for language, lines in LANGUAGES.items():
            rows = {f"{number}.md": line.split("|") for number, line in enumerate(lines)}
            files = {path: row[0] for path, row in rows.items()}
            vault = await until_embedded(await server.create_vault(language, files, git=False))
            for path, (_, *queries) in rows.items():
                found = {query: await vault.search(query) for query in queries}
                missed += (f"{q} gave {hits}" for q, hits in found.items() if hits[:1] != [path])
    assert not missed, "\n".join(missed)
