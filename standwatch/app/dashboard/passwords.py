"""Passwords, kept as salted scrypt hashes."""

import hashlib
import hmac
import re
import secrets
import unicodedata

SHORTEST, LONGEST = 8, 1000
# The 1 names the costs below, one of the sets that OWASP recommends.
HASH = re.compile(r"scrypt-1:[0-9a-f]{32}:[0-9a-f]{64}")
_COSTS = {"n": 2**14, "r": 8, "p": 5}


def hashed(password: str, salt: str | None = None) -> str:
    salt = salt or secrets.token_hex(16)
    # Keyboards differ in how they compose an accented letter.
    typed = unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
    digest = hashlib.scrypt(typed, salt=bytes.fromhex(salt), dklen=32, **_COSTS)
    return f"scrypt-1:{salt}:{digest.hex()}"


def matches(password: str, stored: str | None) -> bool:
    """It takes as long for a user who does not exist, and so has no hash."""
    return hmac.compare_digest(hashed(password, stored and stored.split(":")[1]), stored or "")
