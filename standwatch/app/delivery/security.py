"""TLS, and where a password may go without it."""

import ipaddress
import ssl
from typing import NoReturn

from standwatch.app.delivery.settings import RemoteSettings
from standwatch.errors import UsageError


def tls_context(settings: RemoteSettings, section: str) -> ssl.SSLContext:
    """It checks the server's certificate and name; no setting turns that off."""

    def refuse_to_prompt() -> NoReturn:
        raise UsageError(f"{section}: the key has a passphrase; remove it with `openssl pkey`")

    files = str(settings.ca)
    try:
        context = ssl.create_default_context(cafile=settings.ca)
        if settings.certificate:
            files = " and ".join(str(path) for path in (settings.certificate, settings.key) if path)
            context.load_cert_chain(settings.certificate, settings.key, refuse_to_prompt)
    except ssl.SSLError:
        raise UsageError(f"{section}: {files}: not PEM, or not a certificate's own key") from None
    except OSError as error:
        raise UsageError(f"{section}: {files}: {error.strerror}") from None
    # Python 3.13 began to refuse the authorities that Mosquitto's own manual has people make.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def check_cleartext(settings: RemoteSettings, host: str, section: str) -> None:
    """For a connection that has a password and no TLS."""
    try:
        is_local = ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_local = host.lower() == "localhost"
    if not (is_local or settings.allow_cleartext):
        raise UsageError(
            f"{section}: a password would go to {host} in clear;"
            " use TLS, or set `allow_cleartext: true`"
        )
