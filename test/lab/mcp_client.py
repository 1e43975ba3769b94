"""Plays a run with the official Python client, in each revision: over stdio to the command given, or else HTTP."""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client


def transport():
    if len(sys.argv) > 1:
        return stdio_client(StdioServerParameters(command=sys.argv[1], args=sys.argv[2:], env=dict(os.environ)))
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {os.environ['TAVERNBENCH_API_KEY']}"}, trust_env=False)
    return streamable_http_client(f"{os.environ['TAVERNBENCH_HOST']}/mcp", http_client=http)


async def play(mode):
    async with Client(transport(), mode=mode) as client:
        names = [tool.name for tool in (await client.list_tools()).tools]

        async def use(name, fails=False, **arguments):
            assert f"tavernbench_{name}" in names
            result = await client.call_tool(f"tavernbench_{name}", arguments)
            assert result.is_error == fails, result
            return json.loads(result.content[0].text)

        run_id = (await use("start_run"))["run"]["id"]
        await use("act", run_id=run_id, action="move", direction="east")
        await use("abort", run_id=run_id)
        cause = (await use("diagnosis", run_id=run_id))["cause"]["code"]
        print(client.protocol_version, cause, (await use("observe", fails=True, run_id=run_id))["error"]["code"])


for mode in ("auto", "legacy"):
    asyncio.run(play(mode))
