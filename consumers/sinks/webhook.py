"""Posts each alert as a CloudEvent, signed by the Standard Webhooks convention."""

from __future__ import annotations

import base64
import json
import threading
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, ClassVar

from standardwebhooks import Webhook as Signer

from wakeline.base.errors import WakelineError
from wakeline.consumers.sinks.forwarder import CLOUD_EVENT, Forwarder

if TYPE_CHECKING:  # `--help` imports this file, and must not wait for NumPy
    from wakeline.consumers.store.history import History
    from wakeline.stream.output import Alert

_LEAST_SECRET_BYTES = 24


def _signer(secret: str) -> Signer:
    try:
        key = base64.b64decode((text := secret.removeprefix("whsec_")) + "=" * (-len(text) % 4), validate=True)
    except ValueError:
        key = b""
    if len(key) < _LEAST_SECRET_BYTES:
        raise WakelineError(
            f"--webhook-secret must be {_LEAST_SECRET_BYTES} or more bytes in base64, as from `openssl rand -base64 32`"
        )
    return Signer(key)


class Webhook(Forwarder):
    label, flag, help = "webhook", "--webhook", "Post each alert here."
    options: ClassVar[Mapping[str, str]] = {
        "--webhook-token": "Sent to webhooks as a bearer token.",
        "--webhook-secret": "Sign each request with this whsec_... key. Best given as WAKELINE_WEBHOOK_SECRET.",
    }

    def __init__(
        self,
        url: str,
        history: History,
        stop: threading.Event,
        webhook_token: str | None = None,
        webhook_secret: str | None = None,
    ) -> None:
        self._signers = [_signer(secret) for secret in (webhook_secret or "").split()]  # two while one is replaced
        super().__init__(url, history, stop)
        if webhook_token:
            self.client.headers["Authorization"] = f"Bearer {webhook_token}"

    def deliver(self, alert: Alert) -> None:
        body, now = json.dumps(alert).encode(), datetime.now(UTC)
        headers = {"Content-Type": CLOUD_EVENT}
        if self._signers:
            headers |= {
                "webhook-id": alert["id"],
                "webhook-timestamp": str(int(now.timestamp())),
                "webhook-signature": " ".join(signer.sign(alert["id"], now, body) for signer in self._signers),
            }
        self.post(self.url, body, headers)
