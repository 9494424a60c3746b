"""Why a destination did not take a message. The text is shown, so it holds no secret."""


class DeliveryError(Exception):
    """It may be the destination or the message, so both are tried again."""


class UnreachableError(DeliveryError):
    """The destination never saw the message."""


class RejectedError(DeliveryError):
    """The destination will never take this message."""
