"""A server that is its own issuer, with the Python SDK's handlers. It agrees to every login.

It prints its origin. POST /expire ends every access token.
"""

import base64
import os
import socket
import time

import uvicorn
from mcp.server.auth import provider
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions
from mcp.server.fastmcp import FastMCP
from mcp.shared.auth import OAuthToken
from starlette.responses import Response

clients, codes, access, refresh = {}, {}, {}, {}


def unique(kind):
    return kind + "-" + base64.b32encode(os.urandom(20)).decode()


def issue(client, scopes):
    a, r = unique("access"), unique("refresh")
    access[a] = provider.AccessToken(token=a, client_id=client.client_id, scopes=scopes)
    refresh[r] = provider.RefreshToken(token=r, client_id=client.client_id, scopes=scopes)
    return OAuthToken(access_token=a, refresh_token=r, expires_in=3600)


class Memory:
    async def get_client(self, client_id):
        return clients.get(client_id)

    async def register_client(self, client):
        clients[client.client_id] = client

    async def authorize(self, client, params):
        code = unique("code")
        asked = params.model_dump(exclude={"state"})
        codes[code] = provider.AuthorizationCode(code=code, client_id=client.client_id, expires_at=time.time() + 60, **asked)
        return provider.construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, code):
        return codes.pop(code, None)

    async def load_refresh_token(self, client, token):
        return refresh.pop(token, None)

    async def load_access_token(self, token):
        return access.get(token)

    async def exchange_authorization_code(self, client, code):
        return issue(client, code.scopes)

    async def exchange_refresh_token(self, client, token, scopes):
        return issue(client, scopes)


listener = socket.create_server(("127.0.0.1", 0))
origin = "http://127.0.0.1:%d" % listener.getsockname()[1]
registration = ClientRegistrationOptions(enabled=True, valid_scopes=["read", "offline_access"])
settings = AuthSettings(
    issuer_url=origin, resource_server_url=origin + "/mcp", required_scopes=["read"], client_registration_options=registration
)
server = FastMCP("python", auth_server_provider=Memory(), auth=settings, log_level="ERROR")


@server.tool()
def echo() -> str:
    return "echo"


@server.custom_route("/expire", methods=["POST"])
async def expire(request):
    access.clear()
    return Response()


print(origin, flush=True)
uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error")).run([listener])
