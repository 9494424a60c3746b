import base64
import json
from functools import partial

import numpy as np
import pytest

from standwatch.errors import StandwatchError
from standwatch.training.motion.formats.acclaim import read_amc
from standwatch.training.motion.formats.bvh import read_bvh
from standwatch.training.motion.formats.cml import read_cml
from standwatch.training.motion.formats.gltf import read_gltf
from standwatch.training.motion.formats.precog import read_precog

BVH = """HIERARCHY
ROOT Hips { OFFSET 0 0 0 CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  End Site { OFFSET 0 2 0 } }
MOTION
Frames: 2
Frame Time: 0.04
1 0 0 90 0 0
0 0 0 90 90 0
"""
ASF = """:bonedata
 begin
  name arm
  direction 0 1 0
  length 2
  axis 0 90 0 XYZ
  dof rx
 end
:hierarchy
 begin
  root arm
 end
"""


def test_bvh_turns_joints_in_the_order_of_their_channels(tmp_path):
    (tmp_path / "a.bvh").write_text(BVH)
    take = read_bvh(tmp_path / "a.bvh")
    assert take.rate == 25
    assert np.allclose(take.joint("Hips_end"), [[-1, 0, 0], [0, 0, 2]])


def test_a_bvh_that_was_cut_short_says_so(tmp_path):
    (tmp_path / "a.bvh").write_text(BVH[:-5])
    with pytest.raises(StandwatchError, match="10 values do not make 2 frames of 6"):
        read_bvh(tmp_path / "a.bvh")


def test_amc_turns_a_bone_about_its_own_axes(tmp_path):
    (tmp_path / "a.asf").write_text(ASF)
    (tmp_path / "a.amc").write_text(":DEGREES\n1\nroot 0 5 0 0 0 0\narm 90\n")
    assert np.allclose(read_amc(tmp_path / "a.amc", tmp_path / "a.asf").joint("arm"), [[2, 5, 0]])


@pytest.mark.parametrize(("key", "joints"), [("body", 20), ("tdata", 15)])
def test_cml_frames_come_in_numeric_order(tmp_path, key, joints):
    frames = {str(frame): [frame] * 3 * joints for frame in (10, 9)}
    (tmp_path / "a.json").write_text(json.dumps({key: frames}))
    take = read_cml(tmp_path / "a.json")
    assert len(take.names) == joints
    assert take.joint("head")[:, 0].tolist() == [9, 10]


def write_gltf(path, seconds=1, children=()):
    """A hip that moves a metre along x, with a knee below it."""
    keys = np.array([0, seconds, 0, 0, 0, 1, 0, 0], "<f4").tobytes()
    floats = {"bufferView": 0, "componentType": 5126, "count": 2}
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    uri = f"data:application/octet-stream;base64,{base64.b64encode(keys).decode()}"
    document = {
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"name": "hip", "children": [1]},
            {"name": "knee", "translation": [0, -1, 0], "children": children},
        ],
        "animations": [
            {"name": "step", "channels": [channel], "samplers": [{"input": 0, "output": 1}]}
        ],
        "accessors": [floats | {"type": "SCALAR"}, floats | {"type": "VEC3", "byteOffset": 8}],
        "bufferViews": [{"buffer": 0, "byteLength": len(keys)}],
        "buffers": [{"uri": uri, "byteLength": len(keys)}],
    }
    path.write_text(json.dumps(document))
    return path


def test_a_gltf_joint_follows_its_parent(tmp_path):
    knee = read_gltf(write_gltf(tmp_path / "a.gltf"))["step"].joint("knee")
    assert np.allclose(knee[[0, 15, -1]], [[0, -1, 0], [0.5, -1, 0], [1, -1, 0]])


@pytest.mark.parametrize(
    ("change", "message"),
    [({"seconds": 1e9}, "lasts over 4 hours"), ({"children": [0]}, "do not form a tree")],
)
def test_a_gltf_that_would_not_end_is_refused(tmp_path, change, message):
    with pytest.raises(StandwatchError, match=message):
        read_gltf(write_gltf(tmp_path / "a.gltf", **change))


@pytest.mark.parametrize("content", [None, b"", b"{}", b"[1]", b"\xff\x00 nonsense"])
@pytest.mark.parametrize("name", ["a.bvh", "a.json", "a.csv", "a.gltf", "a.glb", "a.asf"])
def test_a_missing_or_damaged_file_is_named_in_one_line(tmp_path, name, content):
    path = tmp_path / name
    readers = {".bvh": read_bvh, ".json": read_cml, ".csv": read_precog}
    readers[".asf"] = partial(read_amc, path)
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(StandwatchError, match=name) as error:
        readers.get(path.suffix, read_gltf)(path)
    assert "\n" not in str(error.value)
