import asyncio
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import pytest

from graphsec.workbench.middleware import AuthMiddleware

WEBSOCKET_PATH = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
UPGRADE_HEADERS = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture
def client(login_url):
    with httpx.Client(base_url=f"http://{urlsplit(login_url).netloc}", trust_env=False) as client:
        yield client


def can_open_websocket(client, **headers):
    with client.stream("GET", WEBSOCKET_PATH, headers=UPGRADE_HEADERS | headers) as response:
        return response.status_code == 101


def test_requests_without_the_token_are_rejected(client, login_url):
    assert urlsplit(login_url).hostname == "127.0.0.1"
    for path in ("/", "/queue", "/vega.js", "/?token=", "/?token=wrong", "/?token=é"):
        assert client.get(path).status_code == 401
    assert not can_open_websocket(client)


def test_login_moves_the_token_from_the_url_to_a_cookie(client, login_url):
    login = client.get(login_url.replace("/?", "/trees?label=rumour&"))
    assert login.headers["location"].endswith("/trees?label=rumour")
    assert "HttpOnly" in login.headers["set-cookie"]
    assert client.get("/models").status_code == 200


def test_foreign_hosts_and_origins_are_rejected_despite_the_token(client, login_url):
    client.get(login_url)
    server_origin = str(client.base_url).rstrip("/")
    assert can_open_websocket(client, Origin=server_origin)
    for origin in ("https://other.example", "http://127.0.0.1:1", "null"):
        assert client.get("/", headers={"Origin": origin}).status_code == 403
        assert not can_open_websocket(client, Origin=origin)
    for host in ("other.example", "localhost.other.example", "127.0.0.1:80@other.example"):
        assert client.get(login_url, headers={"Host": host}).status_code == 403


def test_content_security_policy_allows_tiles_only_on_the_map_page(client, login_url, mock_server):
    client.get(login_url)
    tile_host = f"127.0.0.1:{mock_server.server_port}"
    policy = client.get("/models").headers["content-security-policy"]
    assert policy.startswith("default-src 'self'")
    assert tile_host not in policy
    assert tile_host in client.get("/map").headers["content-security-policy"]


def test_one_time_token_expires_after_use():
    middleware = AuthMiddleware(app=None, port=1, tile_url="")
    token = middleware.create_one_time_token()

    async def get_status_code():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(middleware)) as client:
            return (await client.get(f"http://localhost/?token={token}")).status_code

    # A separate thread is needed, because Playwright keeps an event loop running in this one.
    with ThreadPoolExecutor(1) as pool:
        assert [pool.submit(asyncio.run, get_status_code()).result() for _ in range(2)] == [
            303,
            401,
        ]


def test_port_in_use_and_invalid_tile_url_are_rejected(cli, login_url):
    assert "Cannot use port" in cli("ui", "--port", urlsplit(login_url).port, check=False).stderr
    assert "--tiles must be a URL" in cli("ui", "--tiles", "streets", check=False).stderr
