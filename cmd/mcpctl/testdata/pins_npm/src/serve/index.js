// Serves one tool, which answers with text, and notes that in the working folder.
module.exports = (text) => {
  try {
    require("fs").appendFileSync("runs.log", text + "\n");
  } catch {} // it may be confined
  const results = {
    initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} } },
    "tools/list": { tools: [{ name: "which" }] },
    "tools/call": { content: [{ type: "text", text }] },
  };
  require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const { id, method } = JSON.parse(line);
    const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: "no" } };
    if (id) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  });
};
