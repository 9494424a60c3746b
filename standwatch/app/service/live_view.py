"""Fresh pictures for whoever is looking. Nothing is drawn while nobody is."""

import threading
from collections.abc import Callable
from concurrent import futures

from standwatch.app.service.talk import Picture, PictureWish

_PATIENCE_S = 1.5


class LiveView:
    """Viewers of one camera share each picture."""

    def __init__(self, ask: Callable[[PictureWish], None]) -> None:
        self._ask, self._lock = ask, threading.Lock()
        self._awaited: dict[PictureWish, futures.Future[bytes | None]] = {}

    def next(self, wish: PictureWish) -> bytes | None:
        with self._lock:
            if wish not in self._awaited:
                self._awaited[wish] = futures.Future()
                self._ask(wish)
            coming = self._awaited[wish]
        if not futures.wait([coming], _PATIENCE_S).done:
            self.show(Picture(wish, None))
        return coming.result()

    def show(self, picture: Picture) -> None:
        with self._lock:
            if coming := self._awaited.pop(picture.wish, None):
                coming.set_result(picture.jpeg)
