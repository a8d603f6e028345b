import json

from hypothesis import given
from hypothesis import strategies as st

from verger.shared.json_edit import set_keys

values = st.recursive(
    st.none() | st.integers() | st.text('a{}:,"\\\n é'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab}"), inner, max_size=3),
    max_leaves=5,
)
objects = st.dictionaries(st.text('ab}"', max_size=2), values, max_size=4)


@given(objects, objects, st.sampled_from([None, 1, "\t"]), st.sampled_from(["utf-8-sig", "utf-16"]))
def test_setting_keys_changes_those_and_keeps_the_encoding(old, new, indent, encoding):
    data = json.dumps(old, indent=indent).encode(encoding)
    assert json.loads(set_keys(data, new).decode(encoding)) == old | new
    assert set_keys(data, {}) == data
