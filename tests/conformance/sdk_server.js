// Usage: PORT=N node sdk_server.js v1|v2|v2-modern
// A one-tool server on the real SDKs, which refuses a foreign Origin or Host.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';

const IDENTITY = { name: 'notes', version: '1.0.0' };

function withTool(server) {
  server.registerTool(
    'get_note',
    { description: 'Reads the note of the day.', annotations: { readOnlyHint: true } },
    async () => ({ content: [{ type: 'text', text: 'Water the plants.' }] }),
  );
  return server;
}

async function v1() {
  const { McpServer } = await import('@modelcontextprotocol/sdk/server/mcp.js');
  const { StreamableHTTPServerTransport } =
    await import('@modelcontextprotocol/sdk/server/streamableHttp.js');
  const sessions = new Map();
  return async (request, response) => {
    let transport = sessions.get(request.headers['mcp-session-id']);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => sessions.set(id, transport),
        onsessionclosed: (id) => sessions.delete(id),
      });
      await withTool(new McpServer(IDENTITY)).connect(transport);
    }
    await transport.handleRequest(request, response);
  };
}

async function v2(options) {
  const { McpServer, createMcpHandler } = await import('@modelcontextprotocol/server');
  const { toNodeHandler } = await import('@modelcontextprotocol/node');
  return toNodeHandler(createMcpHandler(() => withTool(new McpServer(IDENTITY)), options));
}

const kinds = { v1, v2, 'v2-modern': () => v2({ legacy: 'reject' }) };
const handle = await kinds[process.argv[2]]();
const port = Number(process.env.PORT ?? 3000);

createServer((request, response) => {
  if (request.headers.origin || request.headers.host !== `127.0.0.1:${port}`) {
    response.writeHead(403).end();
  } else if (request.url !== '/mcp') {
    response.writeHead(404).end();
  } else {
    handle(request, response);
  }
}).listen(port, '127.0.0.1');
