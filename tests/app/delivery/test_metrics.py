from prometheus_client.parser import text_string_to_metric_families

from standwatch.app.delivery.metrics import exposition
from standwatch.app.service.status import CameraStatus, DestinationStatus, Status
from tests.app.delivery.parts import cleared, raised


def test_prometheus_reads_the_status_whatever_the_names():
    odd = 'a"} 1\n\\舵'
    status = Status(
        "box",
        problems=("a camera is lost",),
        cameras=(CameraStatus(odd, "ok", 12.5), CameraStatus("deck", "lost")),
        incidents=(raised(camera=odd).incident, cleared(raised(camera=odd)).incident),
        kinds=("fall",),
        destinations=(DestinationStatus("mqtt", "down", 4, 7, 1),),
        raised={(odd, "fall"): 3},
    )
    found = {
        (sample.name.removeprefix("standwatch_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(exposition(status).decode())
        for sample in family.samples
    }
    expected = {
        ("healthy",): 0,
        ("camera_up", odd): 1,
        ("camera_up", "deck"): 0,
        ("camera_fps", odd): 12.5,
        ("alerts_total", odd, "fall"): 3,
        ("alerts_total", "deck", "fall"): 0,
        ("alerts_open", odd, "fall"): 1,
        ("alerts_unacknowledged", "S3"): 2,
        ("destination_up", "mqtt"): 0,
        ("destination_queued", "mqtt"): 4,
        ("destination_given_up_total", "mqtt"): 1,
    }
    assert {key: found[key] for key in expected} == expected
