import pytest

from standwatch.pipelines.containers import is_whole

HEADER, SEGMENT_OF_TEN = b"\x1a\x45\xdf\xa3\x80", b"\x18\x53\x80\x67\x8a"


@pytest.mark.parametrize(
    ("rest", "whole"),
    [(SEGMENT_OF_TEN + bytes(10), True), (SEGMENT_OF_TEN + bytes(9), False), (bytes(2000), None)],
    ids=["whole", "cut", "no segment in sight"],
)
def test_a_matroska_file_is_judged_by_its_segments_length(tmp_path, rest, whole):
    (path := tmp_path / "clip.mkv").write_bytes(HEADER + rest)
    assert is_whole(path) is whole
