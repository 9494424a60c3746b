"""Events for the store's tests."""

from standwatch.risk.events import Event, Instant

NOW = 1_800_000_000.0
WHY = {"action": "wave", "for_s": 1.0}


def alert(t, camera="hall", kind="wave", level="S2", began=NOW):
    return Event.raised(Instant(camera, t, began + t), 1, kind, level, 0.5, WHY)


def cleared(raised, after_s=5):
    at = Instant(raised.camera, raised.t + after_s, raised.time + after_s)
    return raised.cleared(at, "it stopped")


def finished(store, raised, served=True):
    store.add(raised, served)
    store.add(cleared(raised), served)
    return raised
