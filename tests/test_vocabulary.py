import json

import pytest

from kgctl import InputError
from kgctl.loaders.vocabulary import Vocabulary, read_vocabulary


def test_a_list_as_users_save_it_reads_like_a_clean_one(tmp_path):
    path = tmp_path / "words.txt"
    path.write_bytes("\ufeffStop_Sign,stopsign\r\n\r\n  café \r\nstop sign\r\n__background__\r\n".encode())
    assert read_vocabulary(path) == Vocabulary(objects=("stop sign", "café"))


def test_file_names_say_what_a_folder_of_lists_holds(tmp_path):
    (tmp_path / "objects_vocab.txt").write_text("yolk\nmicrowave,microwave oven")
    (tmp_path / "Attributes_vocab.txt").write_text("gray,grey")
    (tmp_path / "relations_vocab.txt").write_text("on,on top of")
    (tmp_path / "predicates_test.json").write_text('{"petting": 1, "biting": 0}')
    assert read_vocabulary(tmp_path) == Vocabulary(
        ("yolk", "microwave"), ("gray",), ("biting", "petting", "on")
    )


def test_vg_sgg_dictionaries_are_read_in_index_order(tmp_path):
    path = tmp_path / "VG-SGG-dicts-with-attri.json"
    content = {
        "label_to_idx": {"kite": 2, "arm": 1},
        "attribute_to_idx": {"white": 1},
        "predicate_to_idx": {"on": 1},
    }
    path.write_text(json.dumps(content | {"object_count": {"kite": 9}}))
    assert read_vocabulary(path) == Vocabulary(("arm", "kite"), ("white",), ("on",))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", b"\n \n"),
        ("a.txt", b"\xff\xfe\x00"),
        ("a.json", b"{"),
        ("a.json", b"[1]"),
        ("absent.txt", None),
    ],
)
def test_a_bad_file_is_named_in_one_line(tmp_path, name, content):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name) as caught:
        read_vocabulary(tmp_path / name)
    assert "\n" not in str(caught.value)
