import numpy as np
import openvino
import pytest
import torch

from standwatch.configs.strict import validate
from standwatch.errors import UsageError
from standwatch.export.tracing import traced
from standwatch.risk.layouts import COCO17, KINECT20, convert
from standwatch.training.checkpoint import Blueprint
from standwatch.training.networks import cost
from standwatch.training.networks.catalogue import NETWORKS as ALL
from standwatch.training.networks.network import Conversion

NETWORKS = [name for name in ALL if name != "tsm"]


def blueprint(name, frames=12, classes=3, joints=None, coordinates=2, **settings):
    values = {
        "network": {"name": name, **settings},
        "classes": [str(number) for number in range(classes)],
        "multi_label": False,
        "layout": joints or ("face70" if name == "face-st-gcn" else "coco17"),
        "coordinates": coordinates,
        "window": {"seconds": 3, "frames": frames},
    }
    torch.manual_seed(0)
    return validate(Blueprint, values, "recipe")


def skeletons(plan, count, hidden=0.05):
    inputs = torch.randn(count, *plan.input_shape)
    inputs[:, -1] = 1
    return inputs * (torch.rand_like(inputs[:, -1:]) >= hidden)


def settled(plan):
    """With its normalisation fitted, so that the input reaches the output at full strength."""
    network = plan.build()
    torch.optim.swa_utils.update_bn([skeletons(plan, 8)], network)
    return network.eval()


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, {}) for name in NETWORKS),
        ("gla", {"centred": True, "pooling": "dense"}),
        ("body-st-gcn", {"size": "paper", "layout": "coco18", "people": 2}),
        ("gla", {"size": "paper", "layout": "body25", "hidden": 8, "layers": 2, "frames": 4}),
    ],
)
def test_a_network_exports_with_a_free_batch(name, settings):
    plan = blueprint(name, **settings)
    network, inputs = settled(plan), skeletons(plan, 3).numpy()
    inputs[2] = 0  # nobody
    core = openvino.Core()
    graph = core.read_model(traced(network, inputs[:2]).SerializeToString())
    exported = core.compile_model(graph, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    expected = network(torch.from_numpy(inputs)).detach().numpy()
    assert np.abs(expected[0] - expected[1]).max() > 5e-3
    np.testing.assert_allclose(exported(inputs)[0], expected, atol=5e-4, equal_nan=False)


@pytest.mark.parametrize("name", NETWORKS)
def test_every_weight_learns_under_mixed_precision(name):
    plan = blueprint(name, coordinates=3)
    network = plan.build()
    with torch.autocast("cpu", torch.bfloat16):
        logits = network(skeletons(plan, 4))
    logits.float().square().sum().backward()
    for weight_name, weight in network.named_parameters():
        assert weight.grad.isfinite().all(), weight_name
        assert weight.grad.any() or weight.ndim == 1, weight_name


@pytest.mark.parametrize(
    ("name", "ablation"),
    [
        ("body-st-gcn", {"adaptive_graph": False}),
        ("body-st-gcn", {"attention_graph": False}),
        ("body-st-gcn", {"adaptive_graph": False, "attention_graph": False}),
        ("body-st-gcn", {"tsp": "none"}),
        ("body-st-gcn", {"kernels": [1, 5]}),
        ("body-st-gcn", {"fusion_block": 2}),
        ("face-st-gcn", {"tam": False}),
        ("cog-stgcn", {"features": ["f1", "f3", "f4"]}),
        ("cog-stgcn", {"features": ["f2"]}),
        ("stmf-net", {"topologies": ["part5"], "motions": []}),
        ("stmf-net", {"topologies": []}),
        ("stmf-net", {"fusion": "direct"}),
        ("gla", {"joint_weights": False}),
        ("gla", {"bidirectional": False, "layers": 2}),
        ("gla", {"attention": False}),
    ],
)
def test_an_ablation_is_another_network_that_runs(name, ablation):
    plan = blueprint(name, **ablation)
    network = plan.build()
    assert network(skeletons(plan, 2)).shape == (2, 3)
    assert cost.parameters(network) != cost.parameters(blueprint(name).build())


def test_without_its_additions_a_network_is_the_baseline():
    plain = {"adaptive_graph": False, "attention_graph": False, "tsp": "none"}
    plans = {"st-gcn": {}, "body-st-gcn": plain, "cog-stgcn": {"features": []}}
    inputs = skeletons(blueprint("st-gcn"), 2)
    baseline, *others = (blueprint(name, **each).build()(inputs) for name, each in plans.items())
    assert all(torch.equal(other, baseline) for other in others)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_compact_network_sees_every_frame_and_is_cheap(name):
    plan = blueprint(name, frames=30)
    network, inputs = settled(plan), skeletons(plan, 1, hidden=0).requires_grad_()
    network(inputs).sum().backward()
    assert inputs.grad[0, :2].abs().sum(dim=(0, 2)).all()
    assert cost.gflops(network, plan.input_shape) < 0.05


def test_the_baseline_has_the_published_size():
    plan = blueprint("st-gcn", frames=20, classes=60, joints="ntu25", coordinates=3, size="paper")
    network = plan.build().eval()
    assert cost.parameters(network) == pytest.approx(3.10e6, rel=0.02)
    multiply_adds = cost.gflops(network, plan.input_shape) / 2 * (300 / 20) * 2  # two people
    assert multiply_adds == pytest.approx(16.3, rel=0.06)


def test_the_conversion_inside_a_network_is_the_layouts_own():
    inputs = skeletons(blueprint("st-gcn"), 2, hidden=0.3)
    expected = convert(inputs.permute(0, 2, 3, 1).numpy(), COCO17, KINECT20)
    converted = Conversion(COCO17, KINECT20)(inputs).permute(0, 2, 3, 1)
    np.testing.assert_allclose(converted, expected * expected[..., -1:], atol=1e-6)


def test_two_people_count_alike_and_an_absent_one_not_at_all():
    network = settled(blueprint("gla", people=2))
    one, other = skeletons(blueprint("gla"), 2).split(1)

    def logits(*people):
        return network(torch.cat(people, dim=3))

    torch.testing.assert_close(logits(one, other), logits(other, one))
    torch.testing.assert_close(logits(one, one * 0), logits(one, one))
    assert not torch.allclose(logits(one, other), logits(one, one))


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("stgcn", {}, "did you mean 'st-gcn'"),
        ("gla", {"hiden": 4}, "network.hiden: unknown key; did you mean 'hidden'"),
        ("st-gcn", {"kernel": 4}, "must be odd"),
        ("body-st-gcn", {"kernels": [3, 4]}, "must be odd"),
        ("st-gcn", {"widths": [8, 8]}, "give 2 strides"),
        ("body-st-gcn", {"fusion_block": 5}, "from 1 to 4"),
        ("stmf-net", {"topologies": [], "motions": []}, "at least one"),
        ("stmf-net", {"joints": "face70"}, "needs a body"),
        ("cog-stgcn", {"joints": "face70"}, "only one of them is a face"),
        ("gla", {"layout": "body26"}, "did you mean 'body25'"),
    ],
)
def test_wrong_settings_are_named(name, settings, message):
    with pytest.raises(UsageError, match=message):
        blueprint(name, **settings).build()


def test_centred_positions_do_not_show_where_the_body_is():
    plan = blueprint("st-gcn", centred=True, pooling="dense")
    network, inputs = settled(plan), skeletons(plan, 3, hidden=0)
    moved = inputs + torch.tensor([0.7, -0.4, 0]).view(1, 3, 1, 1)
    assert torch.allclose(network(inputs), network(moved), atol=1e-4)
