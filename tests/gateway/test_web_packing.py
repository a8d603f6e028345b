import re

from verger.gateway.handlers.web_files import load_web_files
from verger.gateway.handlers.web_packing import packed_modules


def test_modules_that_home_needs_are_joined_in_order_and_shared_with_the_others():
    packed = packed_modules(
        {
            "main.js": b'import { h } from "./ui/dom.js";\nimport("./late/view.js");\n',
            "home/view.js": b"export async function mount() {}\n",
            "ui/dom.js": b"export const h = 1;\nexport class Part {}\n",
            "late/view.js": b'import { h } from "../ui/dom.js";\nimport { a } from "./pure.js";\n',
            "late/pure.js": b"export const a = 1;\n",
        }
    )
    assert set(packed) == {"packed/main.js", "packed/late/view.js", "packed/late/pure.js"}
    main = packed["packed/main.js"].decode()
    assert main.index("return { h, Part }") < main.index('const { h } = modules["ui/dom.js"]')
    assert 'import("/app/packed/late/view.js")' in main
    assert packed["packed/late/view.js"].decode().splitlines() == [
        'import { modules } from "/app/packed/main.js"; const { h } = modules["ui/dom.js"];',
        'import { a } from "./pure.js";',
    ]
    assert packed["packed/late/pure.js"] == b"export const a = 1;\n"


def test_the_app_has_only_imports_and_exports_that_can_be_packed():
    files = load_web_files()
    main = files["packed/main.js"].decode()
    assert re.findall(r"(?m)^(?:import|export)\b.*", main) == ["export const modules = {};"]
    for name in (name for name in files if name.startswith("packed/")):
        for address in re.findall(r'from "\.+/(.+)"', files[name].decode()):
            assert any(re.fullmatch(f"packed/(.+/)?{address}", other) for other in files), name
