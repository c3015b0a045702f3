import codecs
import gzip
import random
import struct

import pytest

from autoresearch_nb._util.encoding import TextFile, decode
from autoresearch_nb.project.files import read_unredacted

CODE = "import time\n\n# {}\nMAX_RETRIES = 3\n\n\ndef wait(attempt):\n    time.sleep(2**attempt)\n"
SAVED = [
    ("cp1251", "Сколько раз повторять запрос после ошибки"),
    ("koi8-r", "Сколько раз повторять запрос после ошибки"),
    ("shift_jis", "失敗したリクエストを再試行する回数"),
    ("euc_jp", "失敗したリクエストを再試行する回数"),
    ("gbk", "请求失败以后最多重试的次数"),
    ("euc_kr", "실패한 요청을 다시 시도하는 횟수입니다"),
    ("cp1250", "Ile razy powtórzyć żądanie, które się nie powiodło"),
    ("cp1252", "Nombre d’essais après un échec, même répété"),
    *((codec, "Größe, 回数") for codec in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
]


@pytest.mark.parametrize(("codec", "comment"), SAVED)
def test_source_is_read_and_written_back_in_its_encoding(tmp_path, codec, comment):
    text = CODE.format(comment)
    (tmp_path / "a.py").write_bytes(text.encode(codec))
    assert read_unredacted(tmp_path, "a.py") == text
    file = TextFile.of(text.encode(codec))
    assert file.encode(file.text.replace("3", "4")) == text.replace("3", "4").encode(codec)


@pytest.mark.parametrize("word", ["café", "è", "può", "naïve", "Größe", "25 °C", "£5", "3 × 4", "“so”"])
def test_a_short_western_file_keeps_its_accent(word):
    assert decode(f"name;n\n{word};3\n".encode("cp1252")) == f"name;n\n{word};3\n"


def test_a_big_endian_mark_is_kept():
    data = codecs.BOM_UTF16_BE + "# Plan\n".encode("utf-16-be")
    file = TextFile.of(data)
    assert (file.text, file.encode(file.text)) == ("# Plan\n", data)


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(CODE.encode(), mtime=0),
        struct.pack("<200d", *range(200)),
        bytes(500),
        random.Random(0).randbytes(2000).replace(b"\0", b""),
    ],
    ids=["gzip", "floats", "zeros", "no zeros"],
)
def test_binary_data_is_no_text(data):
    assert decode(data) is None
