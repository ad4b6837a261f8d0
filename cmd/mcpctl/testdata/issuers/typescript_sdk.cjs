// A server that is its own issuer, with the TypeScript SDK's handlers. It agrees to every login.
// It prints its origin. POST /expire ends every access token.
const { randomUUID } = require("node:crypto");
const express = require("express");
const sdk = (path) => require(`@modelcontextprotocol/sdk/server/${path}.js`);

const [clients, codes, access, refresh] = [new Map(), new Map(), new Map(), new Map()];

function issue(client, scopes) {
  const tokens = { access_token: randomUUID(), refresh_token: randomUUID(), token_type: "bearer" };
  access.set(tokens.access_token, { clientId: client.client_id, scopes, expiresAt: Date.now() / 1000 + 3600 });
  refresh.set(tokens.refresh_token, scopes);
  return tokens;
}

function known(map, key, Refusal) {
  if (!map.has(key)) throw new Refusal("unknown");
  return map.get(key);
}

const { InvalidGrantError, InvalidTokenError } = sdk("auth/errors");
const provider = {
  clientsStore: {
    getClient: (id) => clients.get(id),
    registerClient: (client) => clients.set(client.client_id, client).get(client.client_id),
  },
  async authorize(client, params, response) {
    const code = randomUUID();
    codes.set(code, params);
    response.redirect(`${params.redirectUri}?${new URLSearchParams({ code, state: params.state })}`);
  },
  challengeForAuthorizationCode: async (client, code) => known(codes, code, InvalidGrantError).codeChallenge,
  exchangeAuthorizationCode: async (client, code) => issue(client, known(codes, code, InvalidGrantError).scopes),
  exchangeRefreshToken: async (client, token) => issue(client, known(refresh, token, InvalidGrantError)),
  verifyAccessToken: async (token) => known(access, token, InvalidTokenError),
};

async function serve(request, response) {
  const server = new (sdk("mcp").McpServer)({ name: "typescript", version: "1" });
  server.registerTool("echo", {}, () => ({ content: [] }));
  const transport = new (sdk("streamableHttp").StreamableHTTPServerTransport)({});
  await server.connect(transport);
  await transport.handleRequest(request, response);
}

const app = express();
const listener = app.listen(0, "127.0.0.1", () => {
  const origin = `http://127.0.0.1:${listener.address().port}`;
  const urls = { issuerUrl: new URL(origin), resourceServerUrl: new URL(`${origin}/mcp`) };
  app.use(sdk("auth/router").mcpAuthRouter({ provider, ...urls }));
  const guard = sdk("auth/middleware/bearerAuth").requireBearerAuth({ verifier: provider, requiredScopes: ["read"] });
  app.post("/mcp", guard, serve);
  app.post("/expire", (request, response) => response.end(access.clear()));
  console.log(origin);
});
