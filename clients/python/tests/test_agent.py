import asyncio
import socket
import unittest
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

from support import stand_in

from tavernbench import TransportError, is_outage
from tavernbench._replies import read_reply
from tavernbench.agent import Turns


class FakeRun:
    """A run that ends at a call of `transfer`."""

    def __init__(self):
        self.sent = []
        tools = [{"name": name, "description": "", "parameters": {}} for name in ("look", "transfer", "break")]
        self.briefing = {"instructions": "Help.", "tools": tools}

    def view(self):
        return {"briefing": self.briefing, "observation": {}, "history": []}

    def act(self, action):
        if action.get("name") == "break":
            raise TransportError("The lab is gone.")
        self.sent.append(action)
        past = {"request": action, "response": {"ok": True, "result": {"output": "seen"}}, "observation": {}}
        return None if action.get("name") == "transfer" else past


def play(function):
    run = FakeRun()
    Turns(run, run.briefing).play(function)
    return run.sent


def error_of(function):
    try:
        function()
    except Exception as error:
        return error
    raise AssertionError("It raised nothing.")


class Loops(unittest.TestCase):
    def test_a_loop_with_threads_that_swallows_errors_stops_at_the_end(self):
        rounds = []

        def agent(messages, tools):
            with ThreadPoolExecutor() as pool:
                for index in range(5):
                    rounds.append(index)
                    with suppress(Exception):
                        list(pool.map(lambda tool: tool(), tools[:2]))

        self.assertEqual(play(agent)[-1]["name"], "transfer")
        self.assertEqual(rounds, [0])

    def test_an_async_loop_that_swallows_everything_stops_at_the_end(self):
        rounds = []

        async def agent(messages, tools):
            look, transfer, _ = tools
            for index in range(5):
                rounds.append(index)
                await asyncio.gather(look.acall(), transfer.acall(), look.acall(), return_exceptions=True)

        self.assertEqual([action["name"] for action in play(agent)], ["look", "transfer"])
        self.assertEqual(rounds, [0])

    def test_the_labs_error_is_raised_past_a_loop_that_would_swallow_it(self):
        def agent(messages, tools):
            with suppress(Exception):
                tools[2]()

        self.assertRaises(TransportError, play, agent)

    def test_each_token_is_recorded_once(self):
        turns = []

        def agent(messages, tools):
            if turns:
                tools[1]({}, {"input_tokens": 7})
            turns.append(tools[0]({}, {"input_tokens": 10}))
            tools[0]({}, {"input_tokens": 10})
            return {"content": "Done.", "usage": {"input_tokens": 25}}

        sent = play(agent)
        self.assertEqual([action.get("usage", {}).get("input_tokens") for action in sent], [10, None, 15, 7])
        self.assertEqual([action.get("same_message") for action in sent], [None, True, None, None])

    def test_a_reply_of_the_responses_api_is_read_without_its_reasoning(self):
        output = [
            SimpleNamespace(type="reasoning", content=[{"type": "reasoning_text", "text": "Hm."}]),
            SimpleNamespace(type="message", content=[{"type": "output_text", "text": "Hi"}]),
            SimpleNamespace(type="function_call", name="look", arguments="{}"),
        ]
        reply = read_reply(SimpleNamespace(object="response", output=output, usage={"input_tokens": 3}))
        self.assertEqual(reply, ("Hi", [("look", "{}")], {"input_tokens": 3}))

    def test_a_result_that_is_no_reply_is_refused(self):
        unanswered = {"messages": [{"role": "user", "content": "Hi"}]}
        for result in (4, {"answer": "Hi"}, SimpleNamespace(final_output={"a": 1}), unanswered):
            with self.subTest(result), self.assertRaisesRegex(TypeError, "Return a string"):
                read_reply(result)


class Outages(unittest.TestCase):
    def test_only_a_status_that_is_the_servers_fault_is_one(self):
        with stand_in(lambda request: (int(request.path[1:]), {}, b"")) as host:
            for status, expected in ((400, False), (401, False), (429, True), (503, True)):
                with self.subTest(status), error_of(lambda s=status: urllib.request.urlopen(f"{host}/{s}")) as error:
                    self.assertIs(is_outage(error), expected)

    def test_a_server_that_is_silent_or_gone_is_one_but_the_agents_own_deadline_is_not(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            url = f"http://127.0.0.1:{server.getsockname()[1]}"
            self.assertTrue(is_outage(error_of(lambda: urllib.request.urlopen(url, timeout=0.05))))
        self.assertTrue(is_outage(error_of(lambda: urllib.request.urlopen(url))))
        self.assertFalse(is_outage(error_of(lambda: asyncio.run(asyncio.wait_for(asyncio.sleep(1), 0)))))

    def test_a_wrapper_is_seen_through_but_a_bug_in_a_handler_is_not(self):
        def handled(handler):
            try:
                raise ConnectionResetError
            except OSError:
                handler()

        def wrap():
            raise RuntimeError("The model failed.")

        self.assertTrue(is_outage(error_of(lambda: handled(wrap))))
        self.assertFalse(is_outage(error_of(lambda: handled(lambda: {}["retries"]))))
