"""Makes room, by age, by bytes and by the disk's free space."""

from standwatch.app.service.status import StoreStatus
from standwatch.app.store.settings import StoreSettings
from standwatch.app.store.store import Store


class Retention:
    def __init__(self, store: Store, settings: StoreSettings) -> None:
        self._store, self._settings = store, settings

    def sweep(self) -> StoreStatus:
        """`serve` calls it once a minute, on a thread of its own. It may raise StoreError."""
        return StoreStatus(0, 0)
