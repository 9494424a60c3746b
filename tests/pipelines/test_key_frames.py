from standwatch.pipelines.gstreamer import Gst
from standwatch.pipelines.key_frames import KeyFrames


def test_a_key_frame_from_before_a_jump_back_hides_no_later_one():
    keys = KeyFrames()
    keys.is_coded = True
    for second in (598, 600, 0, 2):
        keys.note(second * Gst.SECOND)
        if second == 598:
            assert keys.has_one_passed(599)

    assert [keys.has_one_passed(stamp) for stamp in (0, 1, 2, 3)] == [True, False, True, False]
