import contextlib, json, sys

import helper


def main():
    """Serves one tool, which says what runs, and notes that in the working folder."""
    text = f"widget VERSION, helper {helper.version}, args {' '.join(sys.argv[1:])}"
    with contextlib.suppress(OSError), open("runs.log", "a") as log:  # it may be confined
        print(text, file=log)
    results = {
        "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}},
        "tools/list": {"tools": [{"name": "which"}]},
        "tools/call": {"content": [{"type": "text", "text": text}]},
    }
    for line in sys.stdin:
        request = json.loads(line)
        result = results.get(request["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "no"}}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
