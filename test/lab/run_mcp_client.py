"""Plays airline's first task on the run's own server, with the official Python client."""

import asyncio
import os

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tavernbench import Client as Lab


async def play():
    url = os.environ["TAVERNBENCH_MCP_URL"]
    assert Lab.from_env().mcp_url(os.environ["TAVERNBENCH_RUN_ID"]) == url
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {os.environ['TAVERNBENCH_API_KEY']}"}, trust_env=False)
    async with Client(streamable_http_client(url, http_client=http)) as client:
        assert "cancel_reservation" in [tool.name for tool in (await client.list_tools()).tools]
        await client.call_tool("think", {"thought": 250.0})
        await client.call_tool("respond", {"content": "Your user id?"})
        await client.call_tool("cancel_reservation", {"reservation_id": "QK4T7A"})
        await client.call_tool("respond", {"content": "Done."})


asyncio.run(play())
