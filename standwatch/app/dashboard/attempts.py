"""How often a password may be tried.

The allowance belongs to whoever tries, never to the user's name, so a stranger who guesses uses
up only their own. A browser that has signed in before has one to itself, even at a shared address.
"""

import hmac
import ipaddress
import secrets
import time

TRIES, REGAINED_S = 10, 30
_REMEMBERED = 10_000


class Attempts:
    def __init__(self) -> None:
        self._whole_at: dict[str, float] = {}  # when each allowance is whole again

    def take(self, who: str) -> float:
        """Use one try. If none is left, the seconds until there is one."""
        now = time.monotonic()
        whole_at = max(self._whole_at.get(who, now), now) + REGAINED_S
        if (wait_s := whole_at - now - TRIES * REGAINED_S) > 0:
            return wait_s
        self._whole_at.pop(who, None)
        self._whole_at[who] = whole_at
        if len(self._whole_at) > _REMEMBERED:
            del self._whole_at[next(iter(self._whole_at))]
        return 0

    def give_back(self, who: str) -> None:
        if who in self._whole_at:
            self._whole_at[who] -= REGAINED_S


def network_of(client: str) -> str:
    """One IPv6 machine has a whole /64 to choose from."""
    try:
        address = ipaddress.IPv6Address(client)
    except ValueError:
        return client
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))


def browser_mark(stored: str, nonce: str | None = None) -> str:
    """Proof that a browser once knew the password of which `stored` is the hash."""
    nonce = nonce or secrets.token_hex(16)
    return f"{nonce}.{hmac.new(stored.encode(), nonce.encode(), 'sha256').hexdigest()}"


def is_marked(mark: str, stored: str) -> bool:
    expected = browser_mark(stored, mark.partition(".")[0])
    return hmac.compare_digest(mark.encode(), expected.encode())
