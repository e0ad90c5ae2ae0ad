"""A JSON client for one server, with a budget, retries and rate limiting.

The token is sent to that server only: the client follows neither redirects nor URLs in responses.
Error messages include no headers, and secrets are redacted from the server's error text.
"""

import ipaddress
import os
import ssl
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import cache
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

import httpx
import msgspec
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential_jitter

from graphsec.errors import GraphsecError, InputError
from graphsec.ingest.collectors.budget import Budget
from graphsec.progress import log_message, replace_control_characters

MAX_ATTEMPTS = 5
TIMEOUT_SECONDS = 30
DEFAULT_RATE_LIMIT_DELAY_SECONDS = 60  # for a 429 response without a reset time
MAX_RATE_LIMIT_DELAY_SECONDS = 3600
MAX_RESPONSE_BYTES = 64 * 2**20

_RETRYABLE_CLIENT_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class PlatformError(GraphsecError):
    """A platform is unreachable, or rejects a request."""


class RequestRejectedError(PlatformError):
    """A request failed permanently: the resource is deleted, hidden or needs authentication.

    `status` is the HTTP status, and `code` is the API's error code.
    """

    def __init__(self, message: str, status: int, code: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.code = code


class TransientError(PlatformError):
    """A request got no usable response, and may succeed on a retry."""


@dataclass(frozen=True)
class ApiResponse:
    body: Any
    url: str
    next_url: str | None  # from the Link header


class ApiClient:
    """Sends requests to `base_url`, with `token` as the bearer token once it is set."""

    def __init__(self, http_client: httpx.Client, base_url: httpx.URL, budget: Budget) -> None:
        self.base_url = base_url
        self.budget = budget
        self.token: str | None = None
        self._http_client = http_client
        self._rate_limit_deadline = 0.0  # in the time of `time.monotonic`

    def get_json(
        self, path: str, parameters: dict[str, Any] | None = None, max_cost_mills: int = 0
    ) -> ApiResponse:
        """Send a GET request, and charge `max_cost_mills`. Parameters that are None are omitted."""
        query = {name: value for name, value in (parameters or {}).items() if value is not None}
        url = self.base_url.copy_with(path=path, params=query)
        return self._send_with_retries("GET", url, None, max_cost_mills)

    def post_credentials(self, path: str, credentials: dict[str, str]) -> ApiResponse:
        """Send a POST request. The values of `credentials` are redacted from error messages."""
        return self._send_with_retries("POST", self.base_url.copy_with(path=path), credentials, 0)

    def _send_with_retries(
        self, method: str, url: httpx.URL, body: dict[str, str] | None, max_cost_mills: int
    ) -> ApiResponse:
        retrying = Retrying(
            retry=retry_if_exception_type(TransientError),
            stop=stop_after_attempt(MAX_ATTEMPTS),
            wait=wait_exponential_jitter(),
            sleep=time.sleep,
            reraise=True,
        )
        return retrying(self._send_request, method, url, body, max_cost_mills)

    def _send_request(
        self, method: str, url: httpx.URL, body: dict[str, str] | None, max_cost_mills: int
    ) -> ApiResponse:
        self.budget.check_request(max_cost_mills)
        self._wait_for_rate_limit()
        self.budget.charge_request(max_cost_mills)
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        try:
            with self._http_client.stream(method, url, json=body, headers=headers) as response:
                content = self._read_content(response)
        except httpx.HTTPError as error:
            if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
                self.budget.refund_mills(max_cost_mills)
            raise TransientError(
                f"{self.base_url.host} cannot be reached ({type(error).__name__})."
            ) from None
        self._update_rate_limit(response)
        if not response.is_success:
            self.budget.refund_mills(max_cost_mills)
            secrets = [self.token, *(body or {}).values()]
            raise self._create_status_error(response.status_code, content, secrets)
        try:
            decoded = msgspec.json.decode(content)
        except ValueError:
            raise TransientError(f"{self.base_url.host} sent invalid JSON.") from None
        return ApiResponse(decoded, str(url), response.links.get("next", {}).get("url"))

    def _read_content(self, response: httpx.Response) -> bytearray:
        content = bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > MAX_RESPONSE_BYTES:
                raise RequestRejectedError(
                    f"{self.base_url.host} sent a response of over "
                    f"{MAX_RESPONSE_BYTES // 2**20} MB.",
                    HTTPStatus.CONTENT_TOO_LARGE,
                )
        return content

    def _create_status_error(
        self, status: int, content: bytearray, secrets: list[str | None]
    ) -> PlatformError:
        code = detail = ""
        with suppress(ValueError, AttributeError):
            error_body = msgspec.json.decode(content)
            code = str(error_body.get("error") or error_body.get("title") or "")
            detail = str(error_body.get("message") or error_body.get("detail") or code)
        for secret in filter(None, secrets):
            detail = detail.replace(secret, "…")
        suffix = f" ({replace_control_characters(detail[:200]).rstrip('.')})" if detail else ""
        message = f"{self.base_url.host} returned HTTP {status}{suffix}."
        if status in _RETRYABLE_CLIENT_STATUSES or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            return TransientError(message)
        return RequestRejectedError(message, status, code)

    def _update_rate_limit(self, response: httpx.Response) -> None:
        is_throttled = response.status_code == HTTPStatus.TOO_MANY_REQUESTS
        if is_throttled or _get_rate_limit_header(response.headers, "remaining") == "0":
            delay = _get_seconds_until_reset(response.headers)
            if delay is None:
                delay = DEFAULT_RATE_LIMIT_DELAY_SECONDS if is_throttled else 0
            self._rate_limit_deadline = time.monotonic() + delay

    def _wait_for_rate_limit(self) -> None:
        delay = self._rate_limit_deadline - time.monotonic()
        self._rate_limit_deadline = 0.0
        if delay > MAX_RATE_LIMIT_DELAY_SECONDS:
            raise PlatformError(
                f"{self.base_url.host} allows no more requests for {delay / 3600:.1f} hours."
            )
        if delay > 0:
            log_message(f"Waiting {delay:.0f} s for {self.base_url.host}'s rate limit.")
            time.sleep(delay)


def create_http_client() -> httpx.Client:
    headers = {"User-Agent": f"graphsec/{version('graphsec')}", "Accept": "application/json"}
    return httpx.Client(
        headers=headers, verify=_get_ssl_context(), timeout=TIMEOUT_SECONDS, follow_redirects=False
    )


def read_secret(variable_name: str) -> str | None:
    """Return the value of an environment variable, or None if it is unset or empty."""
    value = os.environ.get(variable_name, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise InputError(
            f"{variable_name} contains characters that are not printable ASCII; copy it again."
        )
    return value or None


def parse_base_url(server: str) -> httpx.URL:
    """Return the origin of a host name or URL. Plain HTTP is accepted for loopback hosts only."""
    try:
        url = httpx.URL(server if "://" in server else f"https://{server}")
    except httpx.InvalidURL:
        url = httpx.URL()
    is_loopback = url.host == "localhost"
    with suppress(ValueError):
        is_loopback = ipaddress.ip_address(url.host).is_loopback
    if not url.host or url.scheme not in (("http", "https") if is_loopback else ("https",)):
        raise InputError("A server's address must be a host name, or start with https://.")
    return httpx.URL(scheme=url.scheme, host=url.host, port=url.port)


@cache
def _get_ssl_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()  # slow: it reads every root certificate


def _get_rate_limit_header(headers: httpx.Headers, suffix: str) -> str | None:
    names = (f"{prefix}-{suffix}" for prefix in ("ratelimit", "x-ratelimit", "x-rate-limit"))
    return next((headers[name] for name in names if name in headers), None)


def _get_seconds_until_reset(headers: httpx.Headers) -> float | None:
    """Return the delay until the rate limit resets, measured against the server's `Date` header.

    The reset time is a Unix timestamp on Bluesky and X, and an ISO 8601 timestamp on Mastodon.
    """
    if (retry_after := headers.get("retry-after", "")).isdecimal():
        return int(retry_after)
    reset = _get_rate_limit_header(headers, "reset") or ""
    try:
        reset_at = int(reset) if reset.isdecimal() else datetime.fromisoformat(reset).timestamp()
        now = (
            parsedate_to_datetime(headers["date"]).timestamp() if "date" in headers else time.time()
        )
    except ValueError:
        return None
    return reset_at - now + 1
